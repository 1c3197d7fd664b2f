"""Every test that takes `connect`, `cairn` or `agent` runs with both clients."""

import asyncio
import inspect
import os
import uuid
from contextlib import ExitStack

import pytest
from proxy import Proxy

from cairn_memory import AsyncClient, Client, routes

# Nothing that the frameworks do may leave this machine, whatever the environment says.
os.environ.update(
    LANGSMITH_TRACING_V2="false",
    OPENAI_AGENTS_DISABLE_TRACING="true",
    OTEL_SDK_DISABLED="true",
)


class Driven:
    """Runs an AsyncClient's calls to their end, so that a test reads the same for both clients."""

    def __init__(self, client, runner):
        self.client, self.runner = client, runner

    def __getattr__(self, name):
        method = getattr(self.client, "aclose" if name == "close" else name)
        return lambda *args, **keywords: self.finish(method(*args, **keywords))

    def finish(self, result):
        if isinstance(result, AsyncClient):
            return Driven(result, self.runner)
        if inspect.isasyncgen(result):
            done = object()
            wait = self.runner.get_loop().run_until_complete
            return iter(lambda: wait(anext(result, done)), done)
        return self.runner.run(result)


@pytest.fixture(params=["blocking", "async"])
def connect(request):
    with asyncio.Runner() as runner, ExitStack() as clients:

        def connect(*args, **keywords):
            if request.param == "blocking":
                client = Client(*args, **keywords)
            else:
                client = Driven(AsyncClient(*args, **keywords), runner)
            clients.callback(client.close)
            return client

        yield connect


@pytest.fixture
def cairn(connect):
    return connect()


@pytest.fixture
def agent(cairn):
    return cairn.with_token(os.environ["CAIRN_AGENT_TOKEN"])


@pytest.fixture
def unique():
    """A workspace, slug or key that no other test has."""
    return f"t{uuid.uuid4().hex[:12]}"


@pytest.fixture
def hosted(unique):
    """The credential of a new hosted agent."""
    with Client() as owner:
        agent = owner.call(routes.register_agent({"name": unique, "hosted": True}))
        return owner.call(routes.issue_agent_credential(agent["id"], {}))


@pytest.fixture
def closed_proxy():
    with Proxy(os.environ["CAIRN_URL"]) as proxy:
        yield proxy


@pytest.fixture
def proxy(closed_proxy):
    closed_proxy.start()
    return closed_proxy
