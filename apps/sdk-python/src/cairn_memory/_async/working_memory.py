"""What recall does not search: the scratchpad and reasoning traces."""

from collections.abc import AsyncIterator

from typing_extensions import Unpack

from .. import routes, types
from .transport import Transport


class WorkingMemory(Transport):
    async def put_note(
        self, key: str, value: object, *, ttl_seconds: int | None = None
    ) -> types.Note:
        """Keeps any JSON on the scratchpad, for an hour by default."""
        note: types.NewNote = {"value": value, "ttl_seconds": ttl_seconds}
        return await self.call(routes.put_note, key, body=note, repeatable=True)

    async def note(self, key: str) -> types.Note:
        return await self.call(routes.get_note, key)

    async def notes(self) -> list[types.Note]:
        """Without their values."""
        return (await self.call(routes.list_notes))["items"]

    async def delete_note(self, key: str) -> None:
        await self.call(routes.delete_note, key)

    async def begin_trace(self, *, thought: str, confidence: float) -> types.Standpoint:
        first: types.NewThought = {"thought": thought, "confidence": confidence}
        return await self.call(routes.begin_trace, body=first)

    async def think(
        self, trace_id: str, *, thought: str, confidence: float, from_: int | None = None
    ) -> types.Standpoint:
        """Adds a thought after the current one, or after `from_`."""
        new: types.NewThought = {"thought": thought, "confidence": confidence, "from": from_}
        return await self.call(routes.think, trace_id, body=new)

    async def select_path(
        self, trace_id: str, **choice: Unpack[types.PathChoice]
    ) -> types.Standpoint:
        """Records alternatives under the current thought, and follows one."""
        return await self.call(routes.select_path, trace_id, body=choice)

    async def backtrack(self, trace_id: str) -> types.Standpoint:
        """Goes to the last confident thought before the current one."""
        return await self.call(routes.backtrack, trace_id)

    async def current_path(self, trace_id: str) -> list[types.Thought]:
        return (await self.call(routes.show_current_path, trace_id))["items"]

    async def unexplored_branches(self, trace_id: str) -> list[types.Thought]:
        return (await self.call(routes.get_unexplored_branches, trace_id))["items"]

    async def conclude_trace(
        self, trace_id: str, /, **memory: Unpack[types.NewMemory]
    ) -> types.Memory:
        """Stores a memory that links to the trace."""
        return await self.call(routes.conclude_trace, trace_id, body=memory)

    async def trace(self, trace_id: str) -> types.Trace:
        return await self.call(routes.get_trace, trace_id)

    def traces(self, *, page_size: int | None = None) -> AsyncIterator[types.Trace]:
        return self.paginate(routes.list_traces, page_size=page_size)

    async def erase_trace(self, trace_id: str) -> types.Erasure:
        return await self.call(routes.erase_trace, trace_id)
