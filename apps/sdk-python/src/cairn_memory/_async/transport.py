import asyncio
import copy
import uuid
from collections.abc import AsyncIterator, Mapping
from typing import Any, TypeVar, cast

import httpx
from typing_extensions import Self

from .. import _retry, _settings, _wire
from .._errors import TransportError
from .._route import Body, Item, Page, Query, Route, fill

Reply = TypeVar("Reply")


class Transport:
    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        attempts: int = 4,
        timeout: float = 120,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        """`url` and `token` default to CAIRN_URL and CAIRN_TOKEN. `timeout` is how many seconds
        of silence end an attempt. Pass `http` for your own certificates, proxy or pool, and close
        it yourself."""
        if attempts < 1:
            raise ValueError("attempts must be at least 1")
        self._url = _settings.base_url(url)
        self._credential = _settings.credential(token)
        self._space: str | None = None
        self._attempts = attempts
        self._timeout = timeout
        self._http = http or httpx.AsyncClient()
        self._owns_http = http is None

    def __repr__(self) -> str:
        return f"<cairn_memory.{type(self).__name__} for {self._url}>"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Closes the connections, which clients made by `with_token` and `in_space` borrow."""
        if self._owns_http:
            await self._http.aclose()

    def with_token(self, token: str) -> Self:
        """The same server, with another credential."""
        other = self._borrow()
        other._credential = _settings.credential(token or "")
        return other

    def in_space(self, space: str) -> Self:
        """The same caller in `private`, `runtime` or `runtime:<agent name>`."""
        other = self._borrow()
        other._space = space
        return other

    async def call(
        self,
        route: Route[Query, Body, Reply],
        *segments: str | int,
        query: Query | None = None,
        body: Body | None = None,
        idempotency_key: str | None = None,
        repeatable: bool | None = None,
    ) -> Reply:
        """Calls one of `cairn_memory.routes`, with `segments` for the `{names}` in its path.
        Only `repeatable` calls are sent again when their outcome is in doubt: by default, a GET
        and a write that takes an idempotency key."""
        parameters = dict(cast(Mapping[str, object], query or {}))
        if route.takes_space and not parameters.get("domain"):
            parameters.setdefault("space", self._space)
        headers = {}
        if route.takes_key:
            headers["Idempotency-Key"] = idempotency_key or str(uuid.uuid4())
            if repeatable is None:
                repeatable = _retry.key_covers(route, body)
        elif idempotency_key is not None:
            raise ValueError(f"{route.method} {route.path} takes no idempotency key")
        reply: Reply = await self.request(
            route.method,
            route.path,
            *segments,
            query=parameters,
            body=body,
            headers=headers,
            repeatable=repeatable,
        )
        return reply

    async def paginate(
        self,
        route: Route[Query, None, Page[Item]],
        *segments: str | int,
        query: Query | None = None,
        page_size: int | None = None,
    ) -> AsyncIterator[Item]:
        """Every item of a paged route. A page is fetched when its first item is wanted."""
        parameters = dict(cast(Mapping[str, object], query or {}), limit=page_size)
        while True:
            page = await self.call(route, *segments, query=cast(Query, parameters))
            for item in page["items"]:
                yield item
            parameters["cursor"] = page.get("next_cursor")
            if parameters["cursor"] is None:
                return

    async def request(
        self,
        method: str,
        path: str,
        *segments: str | int,
        query: Mapping[str, object] | None = None,
        body: object = None,
        headers: Mapping[str, str] | None = None,
        repeatable: bool | None = None,
    ) -> Any:
        """As `call`, for a route that this release does not know. It adds no space and no key."""
        all_headers = httpx.Headers(headers, encoding="utf-8")
        all_headers.update(self._credential)
        content = None
        if body is not None:
            content, all_headers["Content-Type"] = _wire.encode_body(body)
        request = self._http.build_request(
            method,
            self._url + fill(path, segments),
            params=_wire.encode_query(query or {}) or None,
            content=content,
            headers=all_headers,
            timeout=self._timeout,
        )
        if repeatable is None:
            repeatable = request.method == "GET"
        outcome = await self._send(request, repeatable)
        if isinstance(outcome, httpx.RequestError):
            cause = str(outcome) or type(outcome).__name__
            raise TransportError(f"cannot talk to Cairn at {self._url}: {cause}") from outcome
        return _wire.decode(outcome)

    async def _send(
        self, request: httpx.Request, repeatable: bool
    ) -> httpx.Response | httpx.RequestError:
        attempt = 1
        while True:
            outcome: httpx.Response | httpx.RequestError
            try:
                outcome = await self._http.send(request, follow_redirects=False)
            except httpx.RequestError as error:
                outcome = error
            wait = _retry.wait_after(outcome, attempt, repeatable)
            if wait is None or attempt >= self._attempts:
                return outcome
            await asyncio.sleep(wait)
            attempt += 1

    def _borrow(self) -> Self:
        other = copy.copy(self)
        other._owns_http = False
        return other
