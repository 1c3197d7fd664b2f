"""Keeps the runs that a client has started, for every client that was made from it."""

import asyncio
import threading
from collections import OrderedDict
from collections.abc import Callable
from datetime import datetime
from time import monotonic
from typing import Generic, Literal, NamedTuple, Self, TypedDict, TypeVar

import httpx

from .types import NewRun

RUN_SECONDS = 900
MOST_KEPT = 10_000

# The blocking client is written from the async one, with `Sync` in the place of `Async`.
AsyncLock = asyncio.Lock
SyncLock = threading.Lock
Lock = TypeVar("Lock")


class Run(TypedDict):
    """A short-lived credential for one person's memory."""

    id: str
    token: str
    mcp_url: str
    created_at: str
    expires_at: str


class Whom(NamedTuple):
    kind: Literal["member", "subject"]
    name: str

    @classmethod
    def checked(cls, kind: Literal["member", "subject"], name: str) -> Self:
        if not isinstance(name, str) or not name:
            raise ValueError(f"a {kind} is named by a string that is not empty")
        return cls(kind, name)

    def new_run(self) -> NewRun:
        new: NewRun = {"expires_in_seconds": RUN_SECONDS}
        new[self.kind] = self.name
        return new


class Slot(Generic[Lock]):
    """One person's run. Whoever starts it holds the lock, so that the others wait for it."""

    def __init__(self, lock: Lock) -> None:
        self.lock = lock
        self.clear()

    def clear(self) -> None:
        """The next run's time counts from here, which is before the server starts it."""
        self._run: Run | None = None
        self._since = monotonic()
        self._kept_for = float(RUN_SECONDS)

    def keep(self, run: Run) -> None:
        # Only the length is taken from the server, whose clock may differ from this machine's.
        start, end = map(datetime.fromisoformat, (run["created_at"], run["expires_at"]))
        self._kept_for = (end - start).total_seconds() * 2 / 3
        self._run = run

    def is_stale(self) -> bool:
        return monotonic() - self._since >= self._kept_for

    def fresh(self) -> Run | None:
        return None if self.is_stale() else self._run


class Runs(Generic[Lock]):
    def __init__(self, new_lock: Callable[[], Lock]) -> None:
        self._new_lock = new_lock
        self._guard = threading.Lock()
        # The least recently used comes first.
        self._slots: OrderedDict[tuple[str, Whom], Slot[Lock]] = OrderedDict()

    def slot(self, credential: httpx.Headers, whom: Whom) -> Slot[Lock]:
        key = (credential["Authorization"], whom)
        with self._guard:
            slot = self._slots.pop(key, None) or Slot(self._new_lock())
            while self._slots and (
                len(self._slots) >= MOST_KEPT or next(iter(self._slots.values())).is_stale()
            ):
                self._slots.popitem(last=False)
            self._slots[key] = slot
            return slot

    def forget(self, credential: httpx.Headers, whom: Whom) -> None:
        with self._guard:
            self._slots.pop((credential["Authorization"], whom), None)
