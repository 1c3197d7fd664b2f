"""One suite for LangGraph's InMemoryStore and for CairnStore, blocking and async."""

import asyncio
import json
import random
import re
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import (
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    PutOp,
    SearchOp,
)
from langgraph.store.memory import InMemoryStore

from cairn_memory import AsyncClient, Client
from cairn_memory.langgraph import CairnStore

WORDS = ["bicycle", "espresso", "violin"]
NS = ("users", "ana")


def embed(texts):
    return [[float(word in re.findall(r"\w+", text)) for word in WORDS] + [0.1] for text in texts]


class Awaited:
    """Calls a store's async methods by the names of the blocking ones."""

    def __init__(self, store, runner):
        self.store, self.runner = store, runner

    def __getattr__(self, name):
        method = getattr(self.store, f"a{name}")
        return lambda *args, **keywords: self.runner.run(method(*args, **keywords))


@pytest.fixture(params=["InMemoryStore", "Client", "AsyncClient"])
def make(request, unique):
    with asyncio.Runner() as runner, ExitStack() as clients:

        def make(fields=None):
            if request.param == "InMemoryStore":
                return InMemoryStore(index={"dims": 4, "embed": embed, "fields": fields})
            if request.param == "Client":
                return CairnStore(clients.enter_context(Client()), name=unique, fields=fields)

            async def within_the_loop():
                return CairnStore(cairn, name=unique, fields=fields)

            cairn = AsyncClient()
            clients.callback(lambda: runner.run(cairn.aclose()))
            return Awaited(runner.run(within_the_loop()), runner)

        make.runner = runner
        yield make


@pytest.fixture
def store(make):
    return make()


def keys(items):
    return [item.key for item in items]


def fill(store, values, namespace=NS):
    store.batch([PutOp(namespace, key, value, index=False) for key, value in values.items()])


def test_an_item_is_put_overwritten_and_deleted(store):
    assert store.get(NS, "k") is None
    store.put(NS, "k", {"a": 1, "b": 2})
    first = store.get(NS, "k")
    assert (type(first), first.namespace, first.key) == (Item, NS, "k")
    assert first == store.get(NS, "k") and first.created_at.tzinfo == UTC
    store.put(NS, "k", {"a": 3})
    assert store.get(NS, "k").value == {"a": 3}
    for _ in range(2):
        store.delete(NS, "k")
        assert (store.get(NS, "k"), store.search(NS)) == (None, [])
    store.put(NS, "k", {})
    assert store.get(NS, "k").value == {}


def test_every_put_sets_both_times(store):
    for _ in range(2):
        before = datetime.now(UTC)
        store.put(NS, "k", {"same": True})
        item = store.get(NS, "k")
        assert before <= item.created_at <= item.updated_at <= datetime.now(UTC)


def test_values_come_back_as_they_were_put(store):
    deep = {}
    for _ in range(40):
        deep = {"in": [deep]}
    characters = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x110000, 61)]))
    values = [
        {"z": 1, "a": 1.0, "t": True, "n": None, "": "", "e": {}, "l": [[], [None]]},
        {"n": [0.1 + 0.2, -0.0, 1e300, 5e-324, 10**40, float("inf"), float("nan")]},
        {"s": ' \0\r\n\t\\n\\\n"\x1b[0m\x7f\x85\u2028\ufeff\u200b\u202e\U000e0053\ud800 '},
        {"👩\u200d💻\0": "❤\ufe0f e\u0301 凍結 \u3164", "$gt": "</b>"},
        {"s": "\u200b"},
        deep,
    ]
    # The first is too large for metadata. The others are not, which spares the server's embedder.
    values.append({"backslashes": "\\" * 16_000, "odd": values[:5]})
    values += [{"part": characters[start::12]} for start in range(12)]
    for number, value in enumerate(values):
        store.put(NS, str(number), value, index=None if number < 6 else False)
        assert json.dumps(store.get(NS, str(number)).value) == json.dumps(value)
    assert json.dumps([item.value for item in store.search(NS, limit=99)]) == json.dumps(values)


def test_namespaces_and_keys_are_told_apart(store):
    labels = ["a", "A", "a ", " a", "a/b", "a%2Fb", "ab", "é", "e\u0301", "a\u200b", "*", "x" * 999]
    namespaces = [(label,) for label in labels] + [("a", "b"), tuple("abcdefghij" * 8)]
    names = ["", " ", "k", "K", "..", "a/b\n", "鍵" * 999]
    places = [(one, "k") for one in namespaces] + [(NS, name) for name in names]
    store.batch([PutOp(*place, {"n": number}) for number, place in enumerate(places)])
    items = store.batch([GetOp(*place) for place in places])
    assert [(one.value["n"], (one.namespace, one.key)) for one in items] == list(enumerate(places))
    assert store.list_namespaces() == sorted([*namespaces, NS])
    assert [item.namespace for item in store.search(("a",))] == [("a",), *namespaces[-2:]]
    assert [item.namespace for item in store.search(("*",))] == [("*",)]
    assert len(store.search((), limit=100)) == len(places)


def test_bad_namespaces_and_operations_are_refused(store):
    for namespace in [(), ("a.b",), ("",), ("langgraph",), (1,)]:
        with pytest.raises(InvalidNamespaceError):
            store.put(namespace, "k", {})
    with pytest.raises(ValueError, match="Unknown operation"):
        store.batch([PutOp(NS, "k", {}), "get"])
    assert store.get(NS, "k") is None


def test_filters(store):
    fill(
        store,
        {
            "a": {"n": 3, "v": 3, "tags": ["x", "y"], "o": {"p": 1, "q": 2}},
            "b": {"n": "10", "v": "3", "tags": ["x"], "o": {"p": 2}},
            "c": {"n": 2.5, "v": [3], "tags": "x", "o": None},
            "d": {"n": True, "v": 3.0},
        },
    )
    for wanted, found in [
        ({}, "abcd"),
        ({"v": 3}, "ad"),
        ({"v": "3"}, "b"),
        ({"n": 1}, "d"),
        ({"tags": "x"}, "c"),
        ({"tags": ["x"]}, "b"),
        ({"tags": ["y", "x"]}, ""),
        ({"o": None}, "cd"),
        ({"o": {}}, "ab"),
        ({"o": {"p": 1}}, "a"),
        ({"o": {"$eq": {"p": 1}}}, ""),
        ({"o": {"p": {"$gt": 1}}}, "b"),
        ({"o.p": 1}, ""),
        ({"tags": {"$ne": "x"}}, "abd"),
        ({"n": {"$gt": 3}}, "b"),
        ({"n": {"$gte": "2.5", "$lt": 10}}, "ac"),
        ({"n": {"$lte": 3}, "v": 3}, "ad"),
    ]:
        assert keys(store.search(NS, filter=wanted)) == list(found), wanted
    with pytest.raises(ValueError, match="Unsupported operator"):
        store.search(NS, filter={"n": {"$in": [3]}})
    with pytest.raises(TypeError):
        store.search(NS, filter={"missing": {"$gt": 1}})


def test_pages_are_by_namespace_and_then_oldest_first(store):
    for namespace, key in ["b1", "a2", "b3", "a4", "b5", "b1"]:
        store.put((namespace,), key, {"late": key > "2"})
    assert keys(store.search(())) == list("13524")
    assert keys(store.search((), limit=2, offset=2)) == list("52")
    assert keys(store.search((), filter={"late": True}, offset=1)) == list("54")
    assert store.search((), limit=0) == store.search((), offset=5) == store.search(("c",)) == []


def test_namespaces_are_listed(store):
    names = ["abc", "abd", "abde", "acc", "b", "bbc"]
    store.batch([PutOp(tuple(name), key, {}, False) for name in reversed(names) for key in "12"])
    for asked, found in [
        ({}, names),
        ({"prefix": ("a", "b")}, ["abc", "abd", "abde"]),
        ({"prefix": ("*", "b", "c")}, ["abc", "bbc"]),
        ({"prefix": ("b", "*")}, ["bbc"]),
        ({"suffix": ("b", "*")}, ["abc", "abd", "bbc"]),
        ({"prefix": ("a",), "suffix": ("c",)}, ["abc", "acc"]),
        ({"max_depth": 2}, ["ab", "ac", "b", "bb"]),
        ({"max_depth": 2, "offset": 1, "limit": 2}, ["ac", "b"]),
        ({"suffix": ("e",), "max_depth": 1}, ["a"]),
        ({"prefix": ("z",)}, []),
    ]:
        assert store.list_namespaces(**asked) == [tuple(name) for name in found], asked


def test_a_query_ranks_what_is_indexed_and_the_rest_follows(store):
    store.put(NS, "hidden", {"text": "A bicycle bell"}, index=False)
    store.put(NS, "drink", {"text": "She drinks espresso", "kind": "taste"})
    store.put(NS, "ride", {"text": "She rides a bicycle", "kind": "habit"})
    store.put(("users", "ben"), "twin", {"text": "She rides a bicycle", "kind": "habit"})
    found = store.search(NS, query="bicycle")
    assert keys(found) == ["ride", "drink", "hidden"]
    assert 1.001 > found[0].score > found[1].score >= 0 and found[2].score is None
    assert keys(store.search(NS, query="bicycle", limit=1)) == ["ride"]
    assert keys(store.search(NS, query="bicycle", limit=1, offset=1)) == ["drink"]
    assert keys(store.search(NS, query="bicycle", filter={"kind": "taste"})) == ["drink"]
    assert store.search(NS, query="bicycle", filter={"kind": "other"}) == []
    twins = store.search((), query="bicycle", filter={"kind": "habit"})
    assert sorted(keys(twins)) == ["ride", "twin"] and all(one.score > 0.5 for one in twins)
    assert {item.score for item in store.search(NS)} == {None}


def test_only_the_named_fields_are_searched(make):
    store = make(fields=["title"])
    store.put(NS, "a", {"title": "bicycle", "body": "violin"})
    store.put(NS, "b", {"title": "violin", "body": "bicycle"})
    store.put(NS, "c", {"title": "bicycle", "notes": [{"t": "espresso"}]}, index=["notes[*].t"])
    store.put(NS, "d", {"body": "bicycle violin espresso"})
    for query, best in zip(WORDS, "acb", strict=True):
        found = store.search(NS, query=query)
        assert found[0].key == best and found[1].score < found[0].score * 0.8
        assert (found[-1].key, found[-1].score) == ("d", None)


def test_a_batch_reads_first_and_keeps_the_last_put(store):
    fill(store, {"old": {"n": 0}, "kept": {"n": 0}})
    results = store.batch(
        iter(
            [
                PutOp(NS, "new", {"n": 1}),
                GetOp(NS, "new"),
                PutOp(NS, "old", None),
                SearchOp(NS),
                PutOp(NS, "kept", None),
                PutOp(NS, "kept", {"n": 2}),
                PutOp(NS, "new", {"n": 3}),
                ListNamespacesOp(),
            ]
        )
    )
    assert keys(results[3]) == ["old", "kept"]
    assert results[:3] + results[4:] == [None] * 6 + [[NS]]
    assert [(one.key, one.value["n"]) for one in store.search(NS)] == [("kept", 2), ("new", 3)]
    assert store.batch([]) == []


def test_a_compiled_graph_remembers_between_calls(make, store):
    class State(TypedDict):
        said: str
        known: list[str]

    def remember(state: State, runtime: Runtime):
        known = [item.value["text"] for item in runtime.store.search(NS)]
        runtime.store.put(NS, state["said"], {"text": state["said"]})
        return {"known": known}

    builder = StateGraph(State).add_node(remember).add_edge(START, "remember")
    graph = builder.compile(store=store.store if isinstance(store, Awaited) else store)
    for said, known in [("Hello", []), ("Again", ["Hello"])]:
        assert make.runner.run(graph.ainvoke({"said": said}))["known"] == known
    if not isinstance(store, Awaited):
        assert graph.invoke({"said": "Bye"})["known"] == ["Hello", "Again"]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("make", ["Client", "AsyncClient"], indirect=True)
def test_random_operations_give_what_in_memory_store_gives(store, seed):
    pick = random.Random(seed).choice
    namespaces = [("a",), ("a", "b"), ("a", "b", "c"), ("a/b",), ("ü", "b")]
    values = [1, 1.0, "1", True, None, [1], {"x": 1}, "é\n"]

    def operation():
        namespace, key = pick(namespaces), pick("klm")
        wanted = pick([None, {"v": pick(values)}, {"v": {"$ne": pick(values)}}, {"n": {"$gt": 1}}])
        put = PutOp(namespace, key, {"v": pick(values), "n": pick(range(4))}, pick([None, False]))
        search = SearchOp(namespace[: pick(range(3))], wanted, pick([2, 10]), pick(range(3)))
        listing = ListNamespacesOp(None, pick([None, 1, 2]), pick([2, 10]), pick(range(2)))
        return pick([put, put, PutOp(namespace, key, None), GetOp(namespace, key), search, listing])

    def plain(result):
        if isinstance(result, list):
            return [plain(one) for one in result]
        return (result.namespace, result.key, result.value) if isinstance(result, Item) else result

    # InMemoryStore goes on knowing a namespace that is empty, so none ever is.
    reference = InMemoryStore()
    batches = [[PutOp(namespace, "first", {"n": 0}) for namespace in namespaces]]
    batches += [[operation() for _ in range(pick([1, 1, 4]))] for _ in range(60)]
    for ops in [*batches, [SearchOp((), limit=100)]]:
        assert repr(plain(store.batch(ops))) == repr(plain(reference.batch(ops))), ops
