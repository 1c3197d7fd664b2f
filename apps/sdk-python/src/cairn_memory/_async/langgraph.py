"""The requests behind `CairnStore`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from langgraph.store.base import GetOp, Item, ListNamespacesOp, Op, PutOp, Result, SearchOp

from .. import routes, types
from .._errors import ForbiddenError, error_for
from ..langgraph import _selection
from ..langgraph._encoding import (
    NotStoredError,
    digest,
    document_of,
    to_item,
    to_memory,
    to_search_item,
)
from .client import AsyncClient

PAGE_SIZE = 1000
MOST_RANKED = 200
IDS_IN_A_URL = 100
BULK_ITEMS = 500
BULK_BYTES = 8 << 20


class AsyncBatches:
    def __init__(self, cairn: AsyncClient, workspace: str, fields: list[str]) -> None:
        self._cairn = cairn
        self._workspace = workspace
        self._fields = fields

    async def run(self, ops: list[Op]) -> list[Result]:
        """As in InMemoryStore, reads see the store as it was before the batch, and of several puts
        to one key the last counts."""
        puts = {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}
        results = [None if isinstance(op, PutOp) else await self._read(op) for op in ops]
        await self._write(list(puts.values()))
        return results

    async def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return await self._get(op)
        if isinstance(op, SearchOp):
            found = (await self._search(op))[op.offset : op.offset + op.limit]
            if op.refresh_ttl:
                await self._refresh([memory for memory, _ in found])
            return [to_search_item(memory, score) for memory, score in found]
        if isinstance(op, ListNamespacesOp):
            return _selection.namespaces(await self._under(_selection.fixed_prefix(op)), op)
        raise ValueError(f"Unknown operation type: {type(op)}")

    async def _get(self, op: GetOp) -> Item | None:
        memory = await self._find(op)
        if memory is None:
            return None
        if op.refresh_ttl:
            await self._refresh([memory])
        return to_item(memory)

    async def _find(self, op: GetOp | PutOp) -> types.Memory | None:
        return await self._cairn.get_by_key(digest(op.namespace, op.key), self._workspace)

    async def _search(self, op: SearchOp) -> list[_selection.Scored]:
        """The results from the first on, at least as far as the page that is asked for."""
        query = (op.query or "").strip()
        among: dict[str, Any] = {"within": digest(op.namespace_prefix)}
        if query and not op.filter:
            ranked = await self._rank(query, among)
            if len(ranked) >= op.offset + op.limit:
                return ranked
        matching = _selection.matching(await self._under(op.namespace_prefix), op)
        if not query or not matching:
            return [(memory, None) for memory in matching]
        if op.filter:
            if len(matching) <= PAGE_SIZE:
                among["id"] = {"$in": [memory["key"] for memory in matching]}
            ranked = _selection.ranked(matching, await self._recall(query, among), query)
        return ranked + _selection.unranked(matching, ranked)

    async def _rank(self, query: str, among: dict[str, Any]) -> list[_selection.Scored]:
        hits = await self._recall(query, among)
        keys = [hit["key"] for hit in hits.values()]
        memories = []
        for start in range(0, len(keys), IDS_IN_A_URL):
            memories += await self._list({"id": {"$in": keys[start : start + IDS_IN_A_URL]}})
        return _selection.ranked(memories, hits, query)

    async def _recall(self, query: str, among: dict[str, Any]) -> dict[str, types.RecallItem]:
        # Always as many, so that the pages of one search are cut from one ranking.
        recall = await self._cairn.recall(
            query=query,
            filter={"workspace": self._workspace, "metadata": among},
            limit=MOST_RANKED,
            token_budget=1_000_000,
            explain=True,
            reinforce=False,
        )
        return {hit["id"]: hit for hit in recall["items"]}

    async def _under(self, prefix: tuple[str, ...]) -> list[types.Memory]:
        return await self._list({"within": digest(prefix)})

    async def _list(self, metadata: dict[str, Any]) -> list[types.Memory]:
        """In the order in which they were first put."""
        found = self._cairn.list(workspace=self._workspace, metadata=metadata, page_size=PAGE_SIZE)
        return [memory async for memory in found][::-1]

    async def _refresh(self, memories: list[types.Memory]) -> None:
        now = datetime.now(UTC)
        updates: list[types.Operation] = []
        for memory in memories:
            minutes, end = memory["metadata"].get("ttl"), memory.get("expires_at")
            if not minutes or not end:
                continue
            ttl = timedelta(minutes=minutes)
            # Each makes a revision, so one that would gain next to nothing is left out.
            if now + ttl - datetime.fromisoformat(end) > min(ttl / 100, timedelta(minutes=1)):
                updates.append(_update(memory, {"expires_at": (now + ttl).isoformat()}))
        # A read stands although the token may not write, or the item has changed meanwhile.
        with suppress(ForbiddenError):
            await self._apply(updates)

    async def _write(self, puts: list[PutOp]) -> None:
        now = datetime.now(UTC)
        changes: list[tuple[PutOp, types.NewMemory | None, types.Operation]] = []
        for op in puts:
            if op.value is not None:
                new = to_memory(op, self._workspace, self._fields, now)
                changes.append((op, new, {"create": new}))
            elif memory := await self._find(op):
                changes.append((op, None, {"delete": {"id": memory["id"]}}))
        results = await self._apply([operation for _, _, operation in changes])
        # Every result is looked at before any is raised, so that no altered value stays.
        failures = [
            await self._failure(op, sent, result)
            for (op, sent, _), result in zip(changes, results, strict=True)
        ]
        if failure := next(filter(None, failures), None):
            raise failure

    async def _failure(
        self, op: PutOp, sent: types.NewMemory | None, result: types.ItemResult
    ) -> Exception | None:
        if problem := result.get("error"):
            is_gone = sent is None and result["status"] == 404
            return None if is_gone else error_for(result["status"])(problem)
        # The key is left out, since it may be the secret.
        item = f"an item in {op.namespace}"
        if result.get("proposal_id"):
            return NotStoredError(f"a person has reviewed {item}, so the change waits for them")
        stored = result.get("memory")
        if sent and stored and document_of(stored) != document_of(sent):
            await self._take_back(stored)
            return NotStoredError(f"{item} was not stored: it holds what Cairn takes for a secret")
        return None

    async def _take_back(self, memory: types.Memory) -> None:
        """Only a person may `undo`, so this writes the revision before once more."""
        if memory["revision"] == 1:
            await self._apply([{"delete": {"id": memory["id"]}}])
            return
        just_before = datetime.fromisoformat(memory["updated_at"]) - timedelta(microseconds=1)
        before = await self._cairn.get(memory["id"], as_of=just_before.isoformat())
        patch: types.MemoryPatch = {
            "text": before["text"],
            "metadata": before["metadata"],
            "status": before["status"],
            "observed_at": before["observed_at"],
            "expires_at": before.get("expires_at"),
        }
        await self._apply([_update(memory, patch)])

    async def _apply(self, operations: list[types.Operation]) -> list[types.ItemResult]:
        results = []
        for items in _requests(operations):
            results += (await self._cairn.call(routes.change_memories({"items": items})))["items"]
        return results


def _update(memory: types.Memory, patch: types.MemoryPatch) -> types.Operation:
    """Cairn refuses it if someone has put the item since."""
    return {"update": {"id": memory["id"], "patch": patch | {"revision": memory["revision"]}}}


def _requests(operations: list[types.Operation]) -> Iterator[list[types.Operation]]:
    items: list[types.Operation] = []
    size = 0
    for operation in operations:
        items.append(operation)
        size += len(json.dumps(operation))
        if len(items) == BULK_ITEMS or size >= BULK_BYTES:
            yield items
            items, size = [], 0
    if items:
        yield items
