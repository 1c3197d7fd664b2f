"""Turns values into a request's parts, and a response into a value or an error."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from ._errors import CairnError, TransportError, error_for


def header_word(value: str, what: str) -> str:
    if not re.fullmatch(r"[!-~]+", value):
        raise ValueError(f"{what} must be printable ASCII, without spaces")
    return value


def encode_query(query: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else json.dumps(value, allow_nan=False)
        for name, value in query.items()
        if value is not None
    }


def encode_body(body: object) -> tuple[bytes, str]:
    """The content and its type."""
    if isinstance(body, bytes):
        return body, "application/octet-stream"
    return json.dumps(body, ensure_ascii=False, allow_nan=False).encode(), "application/json"


def retry_after(response: httpx.Response) -> float | None:
    """In seconds. Cairn sends a number, and a proxy may send a date."""
    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None


def decode(response: httpx.Response, as_text: bool) -> Any:
    if not response.is_success:
        raise _failure(response)
    if response.status_code == 204:
        return None
    if as_text:
        return response.text
    try:
        return response.json()
    except ValueError:
        raise _foreign(response) from None


def _failure(response: httpx.Response) -> CairnError:
    try:
        return error_for(response.status_code)(response.json(), retry_after(response))
    except (ValueError, TypeError, KeyError):
        return _foreign(response)


def _foreign(response: httpx.Response) -> TransportError:
    # The body is left out: a proxy's error page may quote the request's headers.
    return TransportError(
        f"the reply from {response.url.netloc.decode()} is not Cairn's "
        f"(status {response.status_code})"
    )
