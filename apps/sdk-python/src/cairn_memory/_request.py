from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NotRequired, TypedDict, TypeVar
from urllib.parse import quote

Reply_co = TypeVar("Reply_co", covariant=True)
Item = TypeVar("Item")


class Items(TypedDict, Generic[Item]):
    """A whole list."""

    items: list[Item]


class Page(TypedDict, Generic[Item]):
    """Part of a list. `next_cursor` leads to the rest, if there is any."""

    items: list[Item]
    next_cursor: NotRequired[str | None]


@dataclass(frozen=True)
class ApiRequest(Generic[Reply_co]):
    """What a function of `routes` gives, for a client to send. It knows the type of its reply."""

    method: str
    path: str
    _query: Mapping[str, Any] = field(default_factory=dict, repr=False)
    _body: Any = field(default=None, repr=False)
    _takes_space: bool = field(default=False, repr=False)
    _takes_key: bool = field(default=False, repr=False)
    _gives_text: bool = field(default=False, repr=False)
    _repeat: Literal["always", "with-key", "never"] = field(default="never", repr=False)


def segment(value: str | int) -> str:
    """A value as one part of a path, whatever it holds."""
    # However those three are written, they lead to another route.
    if value in ("", ".", "..", None):
        raise ValueError(f"{value!r} cannot be an id or a name in a path")
    return quote(str(value), safe="")
