import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import quote

from typing_extensions import NotRequired, TypedDict

Query = TypeVar("Query")
Body = TypeVar("Body")
Reply_co = TypeVar("Reply_co", covariant=True)
Item = TypeVar("Item")

PLACEHOLDER = re.compile(r"\{\w*\}")


class Items(TypedDict, Generic[Item]):
    items: list[Item]


class Page(TypedDict, Generic[Item]):
    items: list[Item]
    next_cursor: NotRequired[str | None]


@dataclass(frozen=True)
class Route(Generic[Query, Body, Reply_co]):
    method: str
    path: str
    takes_space: bool
    takes_key: bool


def fill(path: str, segments: Sequence[str | int]) -> str:
    """Puts one escaped segment in the place of each `{name}`."""
    if not path.startswith("/"):
        raise ValueError("a path must start with /")
    wanted = len(PLACEHOLDER.findall(path))
    if wanted != len(segments):
        raise ValueError(f"{path} takes {wanted} values, and was given {len(segments)}")
    escaped = map(_escape, segments)
    return PLACEHOLDER.sub(lambda _: next(escaped), path)


def _escape(segment: str | int) -> str:
    # However these are written, they lead to another route.
    if segment in ("", ".", "..", None):
        raise ValueError(f"{segment!r} cannot be an id or a name in a path")
    return quote(str(segment), safe="")
