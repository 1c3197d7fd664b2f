from collections.abc import AsyncIterator

from typing_extensions import Unpack

from .. import routes, types
from .transport import Transport


class Graph(Transport):
    def entities(
        self, *, page_size: int | None = None, **query: Unpack[types.ListEntitiesQuery]
    ) -> AsyncIterator[types.Entity]:
        """The most mentioned first."""
        return self.paginate(routes.list_entities, query=query, page_size=page_size)

    async def entity(self, entity: str, **query: Unpack[types.GetEntityQuery]) -> types.EntityView:
        """By its id, or one of its names."""
        return await self.call(routes.get_entity, entity, query=query)

    def relations(
        self, *, page_size: int | None = None, **query: Unpack[types.ListRelationsQuery]
    ) -> AsyncIterator[types.Relation]:
        """Those that hold now, or at `valid_at`."""
        return self.paginate(routes.list_relations, query=query, page_size=page_size)

    async def search_graph(
        self, search: types.PathSearch, **query: Unpack[types.SearchGraphQuery]
    ) -> types.Paths:
        """The paths from an entity, as in `search_graph({"from": "Ana", "hops": 2})`."""
        return await self.call(routes.search_graph, query=query, body=search, repeatable=True)
