"""LangGraph's long-term memory, kept in Cairn. It needs the extra `cairn-memory[langgraph]`."""

from ._encoding import NotStoredError
from ._store import CairnStore

__all__ = ["CairnStore", "NotStoredError"]
