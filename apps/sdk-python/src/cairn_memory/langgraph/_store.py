import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress

from langgraph.store.base import BaseStore, Op, Result, TTLConfig

from .. import AsyncClient, Client
from .._async.langgraph import AsyncBatches
from .._sync.langgraph import SyncBatches


def _running_loop() -> asyncio.AbstractEventLoop | None:
    with suppress(RuntimeError):
        return asyncio.get_running_loop()
    return None


class CairnStore(BaseStore):
    """A store in the memory of whoever the client acts for. Making one sends no request.

    Stores of different `name`s hold different items. `fields` are the paths that a query searches
    unless a put names its own; by default, the whole value. `ttl` is as in LangGraph's own stores.
    """

    supports_ttl = True

    def __init__(
        self,
        cairn: Client | AsyncClient,
        *,
        name: str = "default",
        fields: Sequence[str] | None = None,
        ttl: TTLConfig | None = None,
    ) -> None:
        if not name or name != name.strip():
            raise ValueError("a store's name cannot be empty, or begin or end with a space")
        if isinstance(fields, str):
            raise TypeError("fields must be a list of paths")
        # With a space and a slash in it, Cairn cannot take it for a repository's short name.
        workspace = f"langgraph store/{name}"
        paths = list(fields or ["$"])
        self.ttl_config = ttl
        self._loop = _running_loop()
        self._batches = (
            AsyncBatches(cairn, workspace, paths)
            if isinstance(cairn, AsyncClient)
            else SyncBatches(cairn, workspace, paths)
        )

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        if isinstance(self._batches, SyncBatches):
            return self._batches.run(list(ops))
        # An async graph runs its blocking nodes in other threads, which can wait for its loop.
        if self._loop is None or not self._loop.is_running() or self._loop is _running_loop():
            raise RuntimeError(
                "this store has an AsyncClient: use aget, aput and the like, or give it a Client"
            )
        return asyncio.run_coroutine_threadsafe(self._batches.run(list(ops)), self._loop).result()

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        if isinstance(self._batches, SyncBatches):
            return await asyncio.to_thread(self._batches.run, list(ops))
        self._loop = asyncio.get_running_loop()
        return await self._batches.run(list(ops))
