"""How an item is kept as a memory.

The item is one JSON text, since as metadata of its own it would lose the order of its keys and the
form of its numbers. That text stays readable, so that Cairn's filter for secrets still applies.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from langgraph.store.base import Item, PutOp, SearchItem, get_text_at_path

from .. import types
from .._errors import CairnError

METADATA_BYTES = 60_000
TEXT_BYTES = 1 << 20
# Cairn takes these out as hidden, although Python counts them as printable.
IGNORABLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


class NotStoredError(CairnError):
    """Cairn would not keep a put or a delete as it was given. The item is as it was before."""


def digest(*names: object) -> str:
    """Of fixed length and plain letters, whatever a namespace or a key holds."""
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:32]


def to_memory(op: PutOp, workspace: str, fields: list[str], now: datetime) -> types.NewMemory:
    value = dict(op.value or {})
    _check(value, "value")
    document = _dump([op.namespace, op.key, value])
    if len(document.encode()) > TEXT_BYTES:
        raise ValueError("an item can take at most 1 MiB as JSON")
    if op.ttl is not None and not op.ttl > 0:
        raise ValueError("ttl must be above 0 minutes")
    key = digest(op.namespace, op.key)
    text = _searched(value, fields if op.index is None else op.index or [])
    metadata: dict[str, Any] = {
        "id": key,
        "within": [digest(op.namespace[:depth]) for depth in range(len(op.namespace) + 1)],
        "ttl": op.ttl,
    }
    whole = metadata | {"item": document}
    fits = len(json.dumps(whole, ensure_ascii=False).encode()) <= METADATA_BYTES
    return {
        "workspace": workspace,
        "key": key,
        "text": (text or "A LangGraph item that is not indexed.") if fits else document,
        "metadata": whole if fits else metadata,
        # Recall leaves drafts out.
        "status": "active" if text else "draft",
        # Unlike `updated_at`, this stays as it is when a read extends the item's life.
        "observed_at": now.isoformat(),
        "expires_at": None if op.ttl is None else (now + timedelta(minutes=op.ttl)).isoformat(),
    }


def document_of(memory: types.Memory | types.NewMemory) -> str:
    document: str = (memory.get("metadata") or {}).get("item", memory["text"])
    return document


def to_item(memory: types.Memory) -> Item:
    try:
        namespace, key, value = json.loads(document_of(memory), strict=False)
    except (TypeError, ValueError):
        raise CairnError(f"memory {memory['id']} was edited, and holds no item now") from None
    put_at = datetime.fromisoformat(memory["observed_at"])
    return Item(namespace=namespace, key=key, value=value, created_at=put_at, updated_at=put_at)


def to_search_item(memory: types.Memory, score: float | None) -> SearchItem:
    item = to_item(memory)
    return SearchItem(item.namespace, item.key, item.value, item.created_at, item.updated_at, score)


def _check(value: object, path: str) -> None:
    """Refuses what JSON would give back as something else, such as a tuple or a numeric key."""
    if isinstance(value, dict):
        for name, inner in value.items():
            if not isinstance(name, str):
                raise TypeError(f"{path} has the key {name!r}, and JSON has only strings as keys")
            _check(inner, f"{path}[{name!r}]")
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            _check(inner, f"{path}[{index}]")
    elif not isinstance(value, str | int | float | None):
        raise TypeError(f"{path} is a {type(value).__name__}, which JSON cannot hold")


def _dump(item: object) -> str:
    """JSON in which whatever Cairn would clean away is escaped. Line ends and tabs are not, because
    the letter of their escape would join the next word, and hide a secret there."""

    def spell(found: re.Match[str]) -> str:
        part = found[0]
        if part.startswith("\\"):
            return {r"\n": "\n", r"\t": "\t"}.get(part, part)
        return part if _is_shown(part) else json.dumps(part)[1:-1]

    return re.sub(r"\\.|[^ -~]", spell, json.dumps(item, ensure_ascii=False))


def _is_shown(character: str) -> bool:
    return character.isprintable() and not IGNORABLE.match(character)


def _searched(value: dict[str, Any], paths: list[str]) -> str:
    parts = (_lines(value) if path == "$" else get_text_at_path(value, path) for path in paths)
    text = "\n".join(line for part in parts for line in part)
    text = re.sub(r"[^\n -~]", lambda found: found[0] if _is_shown(found[0]) else " ", text)
    return text.encode()[: TEXT_BYTES // 2].decode(errors="ignore").strip()


def _lines(value: Mapping[str, Any]) -> Iterator[str]:
    for name, inner in value.items():
        text = inner if isinstance(inner, str) else json.dumps(inner, ensure_ascii=False)
        yield f"{name}: {text}"
