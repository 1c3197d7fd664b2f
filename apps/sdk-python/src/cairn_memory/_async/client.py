import builtins
from collections.abc import AsyncIterator, Callable, Iterable
from functools import partial
from typing import Unpack

from .. import routes, types
from .._errors import NotFoundError
from .._request import ApiRequest
from .._runs import Whom
from .transport import PAGE_SIZE, Transport


class AsyncClient(Transport):
    """Speaks to one Cairn server for one credential. The everyday routes have methods, and `call`
    and `paginate` reach the rest."""

    async def me(self) -> types.Me:
        """The organization, member and agent that the token stands for."""
        return await self.call(routes.get_me())

    async def store(
        self,
        *,
        similar: bool | None = None,
        idempotency_key: str | None = None,
        **memory: Unpack[types.NewMemory],
    ) -> types.MemoryView:
        """With `similar`, the reply also has up to three earlier memories that are close to it."""
        request = routes.store_memory(memory, similar=similar)
        return await self.call(request, idempotency_key=idempotency_key)

    async def store_batch(
        self, memories: Iterable[types.NewMemory], /, *, idempotency_key: str | None = None
    ) -> builtins.list[types.Memory]:
        """Stores up to 500: all or none."""
        request = routes.store_memories({"items": [*memories]})
        return (await self.call(request, idempotency_key=idempotency_key))["items"]

    async def get(self, id: str, /, **query: Unpack[types.GetMemoryQuery]) -> types.MemoryView:
        return await self.call(routes.get_memory(id, **query))

    async def get_by_key(self, key: str, /, workspace: str | None = None) -> types.Memory | None:
        """The memory that was stored under this key in the workspace, if there is one."""
        try:
            return await self.call(routes.get_memory_by_key(key=key, workspace=workspace))
        except NotFoundError:
            if self._whom is not None:
                await self.run()  # Raises if it is the member who was not found.
            return None

    def list(
        self, *, page_size: int = PAGE_SIZE, **query: Unpack[types.ListMemoriesQuery]
    ) -> AsyncIterator[types.Memory]:
        """The memories that match, newest first: all of them, or `limit`."""
        return self.paginate(routes.list_memories(**query), page_size=page_size)

    async def update(self, id: str, /, **patch: Unpack[types.MemoryPatch]) -> types.Updated:
        """If the reply has a `proposal_id`, the edit waits for the person."""
        return await self.call(routes.update_memory(id, patch))

    async def forget(self, id: str, /) -> types.Forgotten:
        """Takes a memory out of recall and lists, until `restore`."""
        return await self.call(routes.forget_memory(id))

    async def erase(self, id: str, /) -> types.Forgotten:
        """Removes a memory and its history for good."""
        return await self.call(routes.forget_memory(id, erase=True))

    async def restore(self, id: str, /) -> types.Memory:
        return await self.call(routes.restore_memory(id))

    async def recall(self, **request: Unpack[types.RecallRequest]) -> types.Recall:
        """The memories that answer `query`. `context` has them as one block for a prompt."""
        return await self.call(routes.recall(request))

    async def bootstrap(self, **request: Unpack[types.BootstrapRequest]) -> types.Bootstrap:
        """The reviewed memories and the team's pinned notes, for an agent as it starts."""
        return await self.call(routes.bootstrap(request))

    async def submit_conversation(
        self, **conversation: Unpack[types.NewConversation]
    ) -> types.Source:
        """Has facts extracted from it in the background. An `external_id` makes retries safe."""
        return await self.call(routes.submit_conversation(conversation))

    async def indexing(self) -> types.Indexing:
        """Counts the background work that waits, and that failed."""
        return await self.call(routes.get_indexing())

    async def review_queue(self, **query: Unpack[types.ReviewQueueQuery]) -> types.Queue:
        """One page of what awaits review. Deciding shortens the queue, so ask again after it."""
        return await self.call(routes.review_queue(**query))

    async def review(self, verdicts: Iterable[types.BulkVerdict], /) -> types.Changed:
        """Approves or rejects up to 500 memories and proposals, as one change."""
        return await self.call(routes.review_all({"items": [*verdicts]}))

    def folds(
        self, *, page_size: int = PAGE_SIZE, **query: Unpack[types.ListFoldsQuery]
    ) -> AsyncIterator[types.Fold]:
        """The memories that were folded into others, newest first. `restore` a copy to undo one."""
        return self.paginate(routes.list_folds(**query), page_size=page_size)

    async def report_code(self, **report: Unpack[types.CodeReport]) -> None:
        """Says what a checkout has of the code that notes name. Findings go to the person."""
        await self.call(routes.report_code(report))

    async def undo(self, change_id: str, /) -> types.Changed:
        return await self.call(routes.undo_change(change_id))

    async def domains(
        self, **query: Unpack[types.ListDomainsQuery]
    ) -> builtins.list[types.DomainView]:
        return (await self.call(routes.list_domains(**query)))["items"]

    async def search_knowledge(
        self, *, domain: str | None = None, **request: Unpack[types.RecallRequest]
    ) -> types.Recall:
        """Searches the domain with this slug, or all that the caller may read."""
        if domain is None:
            return await self.call(routes.search_knowledge(request))
        return await self.call(routes.search_domain(domain, request))

    async def read_page(
        self, domain: str, path: str, /, *, linked_from: str | None = None
    ) -> types.Document:
        """The document at a path, or behind a link in the one whose id is `linked_from`."""
        query: types.FindDocumentQuery = {"path": path, "from": linked_from}
        return await self.call(routes.find_document(domain, **query))

    async def report_document(
        self, domain: str, id: str, /, **feedback: Unpack[types.NewFeedback]
    ) -> types.Feedback:
        """Tells its editors that it is wrong or outdated. They see the member's name."""
        return await self.call(routes.give_feedback(domain, id, feedback))

    def export(self, *, page_size: int = PAGE_SIZE) -> AsyncIterator[types.ExportPage]:
        """The whole space, as pages for `import_page`."""
        return self._export_pages(partial(routes.export_memories, limit=page_size))

    async def import_page(self, page: types.ExportPage, /) -> types.Imported:
        """Takes an export's pages in order. What is there already stays as it is."""
        return await self.call(routes.import_memories(page))

    def subjects(
        self, *, page_size: int = PAGE_SIZE, **query: Unpack[types.ListSubjectsQuery]
    ) -> AsyncIterator[types.Subject]:
        """With a hosted agent's credential: the subjects for whom it has started a run."""
        return self.paginate(routes.list_subjects(**query), page_size=page_size)

    def export_subject(
        self, id: str, /, *, page_size: int = PAGE_SIZE
    ) -> AsyncIterator[types.ExportPage]:
        """All that the agent keeps about a subject, as pages."""
        return self._export_pages(partial(routes.export_subject, id, limit=page_size))

    async def erase_subject(self, id: str, /) -> types.Erasure:
        """Removes a subject and their memories for good, and gives the receipt."""
        receipt = await self.call(routes.erase_subject(id))
        self._runs.forget(self._credential, Whom("subject", id))
        return receipt

    async def _export_pages(
        self, route: Callable[..., ApiRequest[types.ExportPage]]
    ) -> AsyncIterator[types.ExportPage]:
        offset = None
        while True:
            page = await self.call(route(offset=offset))
            offset = page.get("next_offset")
            yield page
            if offset is None:
                return
