"""Turns values into a request's parts, and a response into a value or an error."""

import json
from collections.abc import Mapping
from typing import Any

import httpx

from ._errors import BY_STATUS, CairnError, RefusedError, TransportError


def encode_query(query: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in query.items()
        if value is not None
    }


def encode_body(body: object) -> tuple[bytes, str]:
    """The content and its type."""
    if isinstance(body, bytes):
        return body, "application/octet-stream"
    return json.dumps(body, ensure_ascii=False, allow_nan=False).encode(), "application/json"


def retry_after(response: httpx.Response) -> int | None:
    seconds = response.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else None


def decode(response: httpx.Response) -> Any:
    if not response.is_success:
        raise _refusal(response)
    if response.status_code == 204:
        return None
    if response.headers.get("Content-Type", "").startswith("application/jsonl"):
        return response.text
    try:
        return response.json()
    except ValueError:
        raise _foreign(response) from None


def _refusal(response: httpx.Response) -> CairnError:
    kind = BY_STATUS.get(response.status_code, RefusedError)
    try:
        return kind(response.json(), retry_after(response))
    except (ValueError, TypeError, KeyError):
        return _foreign(response)


def _foreign(response: httpx.Response) -> TransportError:
    # The body is left out: a proxy's error page may quote the request's headers.
    return TransportError(
        f"the reply from {response.url.netloc.decode()} is not Cairn's "
        f"(status {response.status_code})"
    )
