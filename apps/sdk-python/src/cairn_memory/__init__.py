"""A client for Cairn's REST API.

from cairn_memory import Client

with Client() as cairn:
    cairn.store(text="Deploys freeze on Fridays.")
    print(cairn.recall(query="When can I deploy?")["context"])
"""

from . import routes, types
from ._async.client import AsyncClient
from ._errors import (
    ApiError,
    CairnError,
    ConflictError,
    ForbiddenError,
    InvalidRequestError,
    NotFoundError,
    ServerError,
    ThrottledError,
    TransportError,
    UnauthenticatedError,
)
from ._request import ApiRequest, Items, Page
from ._runs import Run
from ._sync.client import Client

__all__ = [
    "ApiError",
    "ApiRequest",
    "AsyncClient",
    "CairnError",
    "Client",
    "ConflictError",
    "ForbiddenError",
    "InvalidRequestError",
    "Items",
    "NotFoundError",
    "Page",
    "Run",
    "ServerError",
    "ThrottledError",
    "TransportError",
    "UnauthenticatedError",
    "routes",
    "types",
]
