"""A client for Cairn's REST API.

from cairn_memory import Client

with Client() as cairn:
    cairn.store(text="Deploys freeze on Fridays.")
    print(cairn.recall(query="When can I deploy?")["context"])
"""

from . import routes, types
from ._async.client import AsyncClient
from ._errors import (
    CairnError,
    ConflictError,
    ForbiddenError,
    InvalidRequestError,
    NotFoundError,
    RefusedError,
    ThrottledError,
    TransportError,
    UnauthenticatedError,
    UnavailableError,
)
from ._sync.client import Client

__all__ = [
    "AsyncClient",
    "CairnError",
    "Client",
    "ConflictError",
    "ForbiddenError",
    "InvalidRequestError",
    "NotFoundError",
    "RefusedError",
    "ThrottledError",
    "TransportError",
    "UnauthenticatedError",
    "UnavailableError",
    "routes",
    "types",
]
