import asyncio
import copy
import uuid
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Self, TypeVar, cast

import httpx

from .. import _retry, _settings, _wire, routes
from .._errors import TransportError
from .._request import ApiRequest, Item, Page
from .._runs import AsyncLock, Run, Runs, Whom

Reply = TypeVar("Reply")

PAGE_SIZE = 100


def _http_for(url: str) -> httpx.AsyncClient:
    """A proxy cannot reach this machine's loopback, and would be sent the token in the clear.
    Given a transport, httpx ignores the environment's proxies, and still reads its certificates."""
    direct = httpx.AsyncHTTPTransport() if _settings.is_loopback(url) else None
    return httpx.AsyncClient(transport=direct)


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
        if not timeout > 0:
            raise ValueError("timeout must be above 0")
        self._url = _settings.base_url(url)
        self._credential = _settings.credential(token)
        self._space: str | None = None
        self._whom: Whom | None = None
        self._runs = Runs(AsyncLock)
        self._attempts = attempts
        self._timeout = timeout
        self._http = http or _http_for(self._url)
        self._owns_http = http is None

    def __repr__(self) -> str:
        return f"<cairn_memory.{type(self).__name__} for {self._url}>"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Closes the connections, which the clients that were made from this one borrow."""
        if self._owns_http:
            await self._http.aclose()

    def with_token(self, token: str, /) -> Self:
        """The same server, with another credential."""
        other = self._borrow()
        # A missing token must not fall back on CAIRN_TOKEN, which may be somebody else's.
        other._credential = _settings.credential(token or "")
        other._whom = None
        return other

    def in_space(self, space: str, /) -> Self:
        """The same caller in `private`, `runtime` or `runtime:<agent name>`."""
        if not space:
            raise ValueError("a space needs a name")
        other = self._borrow()
        other._space = space
        return other

    def for_subject(self, id: str, /) -> Self:
        """With a hosted agent's credential: a client for someone who is no member, by the
        application's own id for them. It starts and renews their runs as it needs them."""
        return self._acting_for(Whom.checked("subject", id))

    def for_member(self, address: str, /) -> Self:
        """As `for_subject`, for the member who has this address."""
        return self._acting_for(Whom.checked("member", address))

    async def run(self) -> Run:
        """The run that this client acts in, with a third of its time left or more. An MCP client
        takes its `token` to its `mcp_url`."""
        if self._whom is None:
            raise ValueError("only a client from for_subject or for_member has a run")
        return (await self._run_for(self._whom)).copy()

    async def call(
        self, request: ApiRequest[Reply], /, *, idempotency_key: str | None = None
    ) -> Reply:
        """Sends a request, as in `call(routes.get_entity("Ana"))`."""
        query = dict(request._query)
        if request._takes_space and not query.get("domain"):
            query.setdefault("space", self._space)
        headers = httpx.Headers()
        if idempotency_key is None and request._repeat == "with-key":
            idempotency_key = str(uuid.uuid4())
        if idempotency_key is not None:
            if not request._takes_key:
                raise ValueError(f"{request.method} {request.path} takes no idempotency key")
            headers["Idempotency-Key"] = _wire.header_word(idempotency_key, "an idempotency key")
        content = None
        if request._body is not None:
            content, headers["Content-Type"] = _wire.encode_body(request._body)
        outgoing = self._http.build_request(
            request.method,
            self._url + request.path,
            params=_wire.encode_query(query) or None,
            content=content,
            headers=headers,
            timeout=self._timeout,
        )
        response = await self._send_as_caller(outgoing, request._repeat != "never")
        reply: Reply = _wire.decode(response, request._gives_text)
        return reply

    async def paginate(
        self, request: ApiRequest[Page[Item]], /, *, page_size: int = PAGE_SIZE
    ) -> AsyncIterator[Item]:
        """The items of a paged route: all of them, or as many as the request's `limit`. A page is
        fetched when its first item is wanted."""
        query = dict(request._query)
        left = float("inf") if query.get("limit") is None else query["limit"]
        while left:
            query["limit"] = min(page_size, left)
            page = await self.call(replace(request, _query=query))
            for item in page["items"]:
                yield item
            left -= len(page["items"])
            query["cursor"] = page.get("next_cursor")
            if query["cursor"] is None:
                return

    async def _send_as_caller(self, request: httpx.Request, repeatable: bool) -> httpx.Response:
        if self._whom is None:
            request.headers.update(self._credential)
            return await self._send(request, repeatable)
        run = None
        # A run can end early: it is revoked, its subject is erased, or this machine has slept.
        for _ in range(2):
            run = await self._run_for(self._whom, refused=run)
            request.headers.update(_settings.credential(run["token"]))
            response = await self._send(request, repeatable)
            if response.status_code != 401:
                break
        return response

    async def _run_for(self, whom: Whom, refused: Run | None = None) -> Run:
        slot = self._runs.slot(self._credential, whom)
        async with slot.lock:
            run = slot.fresh()
            if run is None or run is refused:
                slot.clear()
                request = routes.start_run(whom.new_run())
                run = cast(Run, await self._acting_for(None).call(request))
                slot.keep(run)
            return run

    async def _send(self, request: httpx.Request, repeatable: bool) -> httpx.Response:
        attempt = 1
        while True:
            outcome: httpx.Response | httpx.RequestError
            try:
                outcome = await self._http.send(request, follow_redirects=False)
            except httpx.RequestError as error:
                outcome = error
            wait = _retry.wait_after(outcome, attempt, repeatable)
            if wait is None or attempt >= self._attempts:
                break
            await asyncio.sleep(wait)
            attempt += 1
        if isinstance(outcome, httpx.RequestError):
            cause = str(outcome) or type(outcome).__name__
            raise TransportError(f"cannot talk to Cairn at {self._url}: {cause}") from outcome
        return outcome

    def _acting_for(self, whom: Whom | None) -> Self:
        other = self._borrow()
        other._whom = whom
        return other

    def _borrow(self) -> Self:
        other = copy.copy(self)
        other._owns_http = False
        return other
