import builtins
from collections.abc import AsyncIterator, Iterable

from typing_extensions import Unpack

from .. import routes, types
from .transport import Transport


class Memories(Transport):
    async def store(
        self,
        *,
        similar: bool | None = None,
        idempotency_key: str | None = None,
        **memory: Unpack[types.NewMemory],
    ) -> types.MemoryView:
        """With `similar`, the reply also has up to three earlier memories that are close to it."""
        return await self.call(
            routes.store_memory,
            query={"similar": similar},
            body=memory,
            idempotency_key=idempotency_key,
        )

    async def store_batch(
        self, items: Iterable[types.NewMemory], *, idempotency_key: str | None = None
    ) -> builtins.list[types.Memory]:
        """Stores up to 500: all or none."""
        stored = await self.call(
            routes.store_memories, body={"items": [*items]}, idempotency_key=idempotency_key
        )
        return stored["items"]

    async def bulk(
        self, items: Iterable[types.Operation], *, idempotency_key: str | None = None
    ) -> builtins.list[types.ItemResult]:
        """Makes up to 500 changes. Each succeeds or fails alone, so read every `status`."""
        results = await self.call(
            routes.change_memories, body={"items": [*items]}, idempotency_key=idempotency_key
        )
        return results["items"]

    async def get(self, id: str, **query: Unpack[types.GetMemoryQuery]) -> types.MemoryView:
        return await self.call(routes.get_memory, id, query=query)

    def list(
        self, *, page_size: int | None = None, **query: Unpack[types.ListMemoriesQuery]
    ) -> AsyncIterator[types.Memory]:
        """Newest first."""
        return self.paginate(routes.list_memories, query=query, page_size=page_size)

    async def update(self, id: str, **patch: Unpack[types.MemoryPatch]) -> types.Updated:
        """If the reply has a `proposal_id`, the edit waits for the person."""
        return await self.call(routes.update_memory, id, body=patch)

    async def forget(self, id: str) -> types.Forgotten:
        """Until `restore`."""
        return await self.call(routes.forget_memory, id)

    async def erase(self, id: str) -> types.Forgotten:
        """For good."""
        return await self.call(routes.forget_memory, id, query={"erase": True})

    async def restore(self, id: str) -> types.Memory:
        return await self.call(routes.restore_memory, id)

    async def add_observation(
        self, id: str, **observation: Unpack[types.NewObservation]
    ) -> types.Updated:
        return await self.call(routes.add_observation, id, body=observation)

    async def remove_observation(self, id: str, observation_id: str) -> types.Updated:
        return await self.call(routes.remove_observation, id, observation_id)

    async def link(self, id: str, relation: str, target: str) -> types.Link:
        """Points a memory at its ancestor, as in `link(part, "part_of", whole)`."""
        return await self.call(routes.link_memories, id, relation, target, repeatable=True)

    async def unlink(self, id: str, relation: str, target: str) -> None:
        await self.call(routes.unlink_memories, id, relation, target)

    async def links(self, id: str) -> builtins.list[types.Link]:
        """Those from the memory, and those to it."""
        return (await self.call(routes.list_links, id))["items"]

    async def recall(self, **request: Unpack[types.RecallRequest]) -> types.Recall:
        """The memories that answer `query`. `context` has them as one block for a prompt."""
        return await self.call(routes.recall, body=request, repeatable=True)

    async def bootstrap(self, **request: Unpack[types.BootstrapRequest]) -> types.Bootstrap:
        """What an agent should know as it starts."""
        return await self.call(routes.bootstrap, body=request, repeatable=True)

    async def submit_conversation(
        self, **conversation: Unpack[types.NewConversation]
    ) -> types.Source:
        """Has facts extracted from it in the background. An `external_id` makes retries safe."""
        repeatable = bool(conversation.get("external_id"))
        return await self.call(routes.submit_conversation, body=conversation, repeatable=repeatable)

    async def source(self, id: str) -> types.Source:
        return await self.call(routes.get_source, id)

    def sources(self, *, page_size: int | None = None) -> AsyncIterator[types.Source]:
        """Newest first."""
        return self.paginate(routes.list_sources, page_size=page_size)

    async def indexing(self) -> types.Indexing:
        """Counts the background work that waits, and that failed."""
        return await self.call(routes.get_indexing)

    async def workspaces(self) -> builtins.list[types.Workspace]:
        return (await self.call(routes.list_workspaces))["items"]

    async def rename_workspace(self, name: str, to: str) -> types.WorkspaceMoved:
        return await self.call(routes.rename_workspace, body={"from": name, "to": to})

    async def merge_workspaces(self, name: str, into: str) -> types.WorkspaceMoved:
        return await self.call(routes.merge_workspaces, body={"from": name, "to": into})
