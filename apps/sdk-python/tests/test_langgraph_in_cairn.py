"""What CairnStore does that InMemoryStore has no word on."""

import asyncio
import os
import time
from datetime import datetime

import pytest
from langgraph.store.base import PutOp

from cairn_memory import AsyncClient, CairnError, Client
from cairn_memory.langgraph import CairnStore, NotStoredError

NS = ("users", "ana")


@pytest.fixture
def app(hosted):
    with Client(token=hosted["token"]) as app:
        yield app


@pytest.fixture
def ana(app):
    return app.for_subject("ana")


def test_people_and_names_have_stores_of_their_own(app, ana):
    with Client() as owner:
        member = app.for_member(owner.me()["member"]["email"])
    ana.store(text="Not an item.", workspace="github.com/langgraph/default")
    stores = [*map(CairnStore, [ana, app.for_subject("ben"), member]), CairnStore(ana, name="b")]
    for number, store in enumerate(stores):
        store.put(NS, "k", {"drink": f"espresso {number}"})
    for number, store in enumerate(stores):
        (found,) = store.search((), query="espresso")
        assert (found.value, found.score) == ({"drink": f"espresso {number}"}, 1)
        store.delete(NS, "k")
        assert store.list_namespaces() == []
    assert [memory["text"] for memory in ana.list()] == ["Not an item."]


def test_a_get_and_a_put_are_one_request_each(proxy, unique):
    with Client(proxy.url) as cairn:
        store = CairnStore(cairn, name=unique)
        store.put(NS, "k", {"n": 1})
        assert store.get(NS, "k").value == {"n": 1}
    paths = [one.path.partition("?")[0] for one in proxy.seen]
    assert paths == ["/v1/memories/bulk", "/v1/memories/by-key"]


def test_a_batch_may_be_larger_than_a_request(app, ana):
    store = CairnStore(ana)
    store.batch([PutOp(NS, str(n), {"n": n}, index=False) for n in range(501)])
    assert [item.value["n"] for item in store.search(NS, limit=600)] == list(range(501))
    app.erase_subject("ana")  # Later tests would wait for these to be embedded.


@pytest.mark.parametrize("whose", ["owner", "subject"])
def test_a_secret_is_refused_and_the_item_stays_as_it_was(ana, unique, whose):
    key = "ghp_" + "a1B2" * 9
    with Client() as owner:
        store = CairnStore(owner if whose == "owner" else ana, name=unique)
        store.put(NS, "old", {"n": 1})
        before = store.get(NS, "old")
        for value in [{"note": f"Mine is\n{key}"}, {"password": "hT7$kq92Lm"}, {"k": [key]}]:
            with pytest.raises(NotStoredError, match="secret"):
                store.batch([PutOp(NS, name, value, index=False) for name in ["old", "new"]])
            assert (store.get(NS, "old"), store.get(NS, "new")) == (before, None)


def test_what_cannot_come_back_as_it_is_stores_nothing(ana):
    store = CairnStore(ana)
    for op, error, message in [
        (PutOp(NS, "k", {"a": [(1, 2)]}), TypeError, r"value\['a'\]\[0\] is a tuple"),
        (PutOp(NS, "k", {"a": datetime.now()}), TypeError, "datetime"),
        (PutOp(NS, "k", {"a": {1: 2}}), TypeError, "the key 1"),
        (PutOp(NS, "k", {"a": "x" * 2**20}), ValueError, "1 MiB"),
        (PutOp(NS, "k", {}, ttl=0), ValueError, "ttl"),
    ]:
        with pytest.raises(error, match=message):
            store.batch([PutOp(NS, "fine", {}), op])
    assert store.search(()) == []


def test_an_agent_is_told_when_its_change_waits_for_the_person(unique):
    with Client() as owner:
        CairnStore(owner, name=unique).put(NS, "k", {"n": 1})
        store = CairnStore(owner.with_token(os.environ["CAIRN_AGENT_TOKEN"]), name=unique)
        for change in [lambda: store.put(NS, "k", {"n": 2}), lambda: store.delete(NS, "k")]:
            with pytest.raises(NotStoredError, match="waits"):
                change()
        assert store.get(NS, "k").value == {"n": 1}
        owner.erase(next(owner.list(workspace=f"langgraph store/{unique}"))["id"])


def test_a_memory_that_lost_its_item_is_named(ana):
    store = CairnStore(ana)
    store.put(NS, "k", {"n": 1})
    id = ana.update(next(ana.list())["id"], metadata={})["id"]
    with pytest.raises(CairnError, match=id):
        store.get(NS, "k")


def test_an_item_expires_unless_it_is_put_again_without_a_ttl(ana):
    store = CairnStore(ana, ttl={"default_ttl": 0.01})
    store.put(("brief",), "k", {"drink": "espresso"})
    store.put(NS, "k", {}, ttl=60)
    store.put(NS, "k", {}, ttl=None)
    time.sleep(0.7)
    assert (store.get(("brief",), "k"), store.search(("brief",), query="espresso")) == (None, [])
    assert store.list_namespaces() == [NS]
    assert [memory.get("expires_at") for memory in ana.list()] == [None]


def test_a_read_extends_an_items_life(ana):
    store = CairnStore(ana)
    store.put(NS, "k", {}, ttl=60)
    item, memory = store.get(NS, "k"), next(ana.list())
    end = datetime.fromisoformat(memory["expires_at"])
    assert (end - item.updated_at).total_seconds() == 3600
    sooner = (item.updated_at + (end - item.updated_at) / 2).isoformat()
    for read in [lambda **how: store.get(NS, "k", **how), lambda **how: store.search(NS, **how)[0]]:
        ana.update(memory["id"], expires_at=sooner)
        for refresh in [False, True]:
            assert read(refresh_ttl=refresh) == item
            assert (datetime.fromisoformat(ana.get(memory["id"])["expires_at"]) > end) == refresh


def test_an_async_client_cannot_block_its_own_loop():
    async def misuse():
        async with AsyncClient() as cairn:
            CairnStore(cairn).get(NS, "k")

    with pytest.raises(RuntimeError, match="use aget"):
        asyncio.run(misuse())
