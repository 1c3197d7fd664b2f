"""What only a person does: review, export and import."""

from collections.abc import AsyncIterator, Iterable

from .. import routes, types
from .transport import Transport


class Review(Transport):
    def review_queue(self, *, page_size: int | None = None) -> AsyncIterator[types.QueueEntry]:
        return self.paginate(routes.review_queue, page_size=page_size)

    async def review(self, verdicts: Iterable[types.BulkVerdict]) -> types.Changed:
        """Approves or rejects memories and proposals, as one change."""
        return await self.call(routes.review_all, body={"items": [*verdicts]})

    async def undo(self, change_id: str) -> types.Changed:
        return await self.call(routes.undo_change, change_id)

    async def export(self, *, page_size: int | None = None) -> AsyncIterator[types.ExportPage]:
        """The whole space, as pages for `import_`."""
        query: types.ExportMemoriesQuery = {"limit": page_size}
        while True:
            page = await self.call(routes.export_memories, query=query)
            query["offset"] = page.get("next_offset")
            yield page
            if query["offset"] is None:
                return

    async def import_(self, page: types.ExportPage) -> types.Imported:
        """Takes an export's pages in order. What is there already stays as it is."""
        return await self.call(routes.import_memories, body=page, repeatable=True)
