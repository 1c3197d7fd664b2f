from .. import routes
from ..types import Me
from .graph import Graph
from .knowledge import Knowledge
from .memories import Memories
from .review import Review
from .working_memory import WorkingMemory


class AsyncClient(Memories, Review, Knowledge, Graph, WorkingMemory):
    """Speaks to one Cairn server for one credential."""

    async def me(self) -> Me:
        """The organization, member and agent that the token stands for."""
        return await self.call(routes.get_me)
