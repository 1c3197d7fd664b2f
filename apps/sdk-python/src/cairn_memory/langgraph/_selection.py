"""Chooses among items that have been read. Cairn's own filters are looser than LangGraph's, so a
scratch InMemoryStore applies filters, wildcards and paging."""

import re
from collections.abc import Iterable, Mapping

from langgraph.store.base import ListNamespacesOp, PutOp, Result, SearchOp
from langgraph.store.memory import InMemoryStore

from .. import types
from ._encoding import digest, document_of, to_item

Scored = tuple[types.Memory, float | None]


def fixed_prefix(op: ListNamespacesOp) -> tuple[str, ...]:
    """The labels with which every namespace in the answer begins."""
    prefixes = (one.path for one in op.match_conditions or () if one.match_type == "prefix")
    path = (*next(prefixes, ()), "*")
    return path[: path.index("*")]


def namespaces(memories: Iterable[types.Memory], op: ListNamespacesOp) -> Result:
    return _holding(memories).batch([op])[0]


def matching(memories: list[types.Memory], op: SearchOp) -> list[types.Memory]:
    """All that pass the filter, by namespace and then in the order given."""
    by_key = {memory["key"]: memory for memory in memories}
    found = _holding(memories).search(op.namespace_prefix, filter=op.filter, limit=len(memories))
    return [by_key[digest(item.namespace, item.key)] for item in found]


def ranked(
    memories: list[types.Memory], hits: Mapping[str, types.RecallItem], query: str
) -> list[Scored]:
    """Best first. Recall's scores have no scale, so each is given as a share of the best."""
    scores = [(one, _score(one, hits[one["id"]], query)) for one in memories if one["id"] in hits]
    scores.sort(key=lambda pair: -pair[1])
    return [(memory, score / scores[0][1]) for memory, score in scores if score > 0]


def unranked(memories: list[types.Memory], ranked: list[Scored]) -> list[Scored]:
    """InMemoryStore leaves nothing out for being beside the point, and has the unindexed last."""
    taken = {memory["id"] for memory, _ in ranked}
    rest: list[Scored] = [
        (one, None if one["status"] == "draft" else 0.0)
        for one in memories
        if one["id"] not in taken
    ]
    return sorted(rest, key=lambda pair: pair[1] is None)


def _holding(memories: Iterable[types.Memory]) -> InMemoryStore:
    store = InMemoryStore()
    store.batch(PutOp(item.namespace, item.key, item.value) for item in map(to_item, memories))
    return store


def _score(memory: types.Memory, hit: types.RecallItem, query: str) -> float:
    """Cairn also matches the words of metadata, where the fields that are not indexed are. Their
    share of the score is taken back."""
    asked = _stems(query)
    indexed = asked & _stems(memory["text"])
    others = asked & _stems(document_of(memory)) - indexed
    share = len(others) / len(indexed | others) if others else 0
    return hit["score"] - share * (hit.get("signals") or {}).get("words", 0)


def _stems(text: str) -> set[str]:
    return {word[:5].removesuffix("s") for word in re.findall(r"\w+", text.casefold())}
