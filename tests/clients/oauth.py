"""Signs the official Python client in, given only the MCP URL: oauth.py URL EMAIL PASSWORD

The client checks every result against the tool's output schema.
"""

import asyncio
import sys
from typing import Any

import httpx2
from mcp import Client
from mcp.client.oauth import (
    AuthorizationRequiredError,
    Challenge,
    InMemoryOAuthStore,
    OAuthApp,
    UserAuth,
)

URL, EMAIL, PASSWORD = sys.argv[1:]
SITE, ORGANIZATION = URL.split("/mcp/")


async def consent(auth: UserAuth, challenge: Challenge | None) -> None:
    """Does what a person does on Cairn's consent page."""
    assert await auth.get_tokens() is None, "asked for consent instead of refreshing"
    url = (await auth.start_authorization(challenge)).url
    async with httpx2.AsyncClient(base_url=SITE, headers={"Origin": SITE}, timeout=60) as browser:

        async def post(path: str, **body: object) -> Any:
            response = await browser.post(path, json=body)
            assert response.is_success, f"{path}: {response.status_code} {response.text}"
            return response.json()

        page = await browser.get(url)
        assert page.status_code == 200 and page.headers["content-type"].startswith("text/html")
        me = await post("/v1/session", organization=ORGANIZATION, email=EMAIL, password=PASSWORD)
        browser.headers["X-CSRF-Token"] = me["csrf_token"]
        assert (await post("/v1/consents/inspect", url=url))["client_name"] == "cairn-tests"
        redirect = await post("/v1/consents", url=url, approve=True)
    await auth.finish_authorization(redirect["url"])


async def call(client: Client, tool: str, **arguments: object) -> Any:
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, f"{tool}: {result.content}"
    return result.structured_content


async def use_tools(client: Client) -> None:
    text = f"The gateway speaks revision {client.protocol_version}."
    assert (await call(client, "recall", query=text))["items"] == []
    id = (await call(client, "remember", text=text, tags=["protocol"]))["id"]
    assert (await call(client, "recall", query=text, related=1))["items"][0]["id"] == id
    await call(client, "update_memory", id=id, add_observations=["So does the client."])
    assert (await call(client, "get_memory", id=id))["text"] == text
    assert (await call(client, "list_memories"))["items"][0]["id"] == id
    await call(client, "explore_entities")
    await call(client, "scratchpad", action="set", key="plan", value="Read, then write.")
    await call(client, "think", thought="The build is slow.", confidence=0.9)
    await call(client, "list_domains")
    await call(client, "forget", id=id)


async def sign_in_use_and_revoke(mode: str, revision: str) -> None:
    app = OAuthApp(
        "cairn-tests",
        store=InMemoryOAuthStore(),
        redirect_uri="http://127.0.0.1/{issuer_hash}/callback",
        authorization_handler=consent,
    )
    auth = app.auth(URL, user_id=EMAIL)
    async with Client(URL, auth=auth, mode=mode) as client:
        assert client.protocol_version == revision, client.protocol_version
        await use_tools(client)

        first = await auth.get_tokens()
        assert first
        await auth.set_tokens(first.model_copy(update={"access_token": "spoiled"}))
        await call(client, "get_overview")
        second = await auth.get_tokens()
        assert second and second.refresh_token != first.refresh_token

    assert await auth.delete_tokens(revoke=True)
    await auth.set_tokens(second)
    try:
        await auth.refresh()
    except AuthorizationRequiredError:
        pass
    else:
        raise AssertionError("a revoked refresh token was accepted")
    async with httpx2.AsyncClient(timeout=60) as http:
        refused = await http.post(URL, headers={"Authorization": f"Bearer {second.access_token}"})
    assert refused.status_code == 401, refused.status_code


asyncio.run(sign_in_use_and_revoke("auto", "2026-07-28"))
asyncio.run(sign_in_use_and_revoke("legacy", "2025-11-25"))
print("ok")
