"""Decides whether a request is sent again, and when."""

import random

import httpx

from ._wire import retry_after

FIRST_WAIT = 0.5
LONGEST_WAIT = 30.0

NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
# Any of these may come after the commit. A 429 never does.
IN_DOUBT = (502, 503, 504)


def wait_after(
    outcome: httpx.Response | httpx.RequestError, attempt: int, repeatable: bool
) -> float | None:
    """Seconds until the next attempt, or None if there must be none."""
    backoff = min(FIRST_WAIT * 2.0 ** min(attempt - 1, 10), LONGEST_WAIT) * random.uniform(0.5, 1)
    if isinstance(outcome, httpx.RequestError):
        return backoff if repeatable or isinstance(outcome, NEVER_SENT) else None
    if outcome.status_code == 429 or (repeatable and outcome.status_code in IN_DOUBT):
        asked = retry_after(outcome) or 0
        return max(asked, backoff) if asked <= LONGEST_WAIT else None
    return None
