import time
from email.utils import formatdate

import httpx
import pytest
from proxy import bad_gateway, cut_reply, hang, lose_reply, problem

from cairn_memory import (
    Client,
    ConflictError,
    ServerError,
    ThrottledError,
    TransportError,
    _retry,
    routes,
)


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(_retry, "FIRST_WAIT", 0.001)


@pytest.fixture
def flaky(connect, proxy):
    return connect(proxy.url)


def test_a_write_whose_replies_are_lost_happens_once(cairn, flaky, proxy, unique):
    proxy.faults = [lose_reply, cut_reply, bad_gateway]
    memory = flaky.store(text="Once.", workspace=unique)
    assert [one["id"] for one in cairn.list(workspace=unique)] == [memory["id"]]
    assert len(proxy.seen) == 4
    assert flaky.store(text="Once.", workspace=unique)["id"] != memory["id"]


def test_batches_and_bulk_creations_happen_once(cairn, flaky, proxy, unique):
    proxy.faults = [lose_reply]
    flaky.store_batch({"text": text, "workspace": unique} for text in "ab")
    proxy.faults = [lose_reply]
    flaky.call(routes.change_memories({"items": [{"create": {"text": "c", "workspace": unique}}]}))
    assert sorted(one["text"] for one in cairn.list(workspace=unique)) == ["a", "b", "c"]


def test_a_callers_key_outlasts_the_call(cairn, unique):
    new = {"text": "Once.", "workspace": unique, "idempotency_key": unique}
    assert cairn.store(**new)["id"] == cairn.store(**new)["id"]
    with pytest.raises(ConflictError, match="idempotency_key_reused"):
        cairn.store(text="Another.", idempotency_key=unique)


@pytest.mark.parametrize("fault", [lose_reply, bad_gateway, problem(503, "unavailable")])
def test_any_write_is_repeated_and_happens_once(cairn, flaky, proxy, unique, fault):
    id = cairn.store(text="Ana", workspace=unique)["id"]
    patch = {"add_observations": [{"text": "Likes tea."}]}
    for request in [
        routes.update_memory(id, patch),
        routes.change_memories({"items": [{"update": {"id": id, "patch": patch}}]}),
        routes.submit_conversation({"messages": [{"role": "user", "text": "Hello."}]}),
        routes.reinforce_memory(id),
    ]:
        proxy.faults, proxy.seen = [fault], []
        flaky.call(request)
        assert len(proxy.seen) == 2
    assert len(cairn.get(id)["observations"]) == 2


def test_searches_and_named_conversations_are_repeated(cairn, flaky, proxy, unique):
    proxy.faults = [problem(503, "unavailable"), lose_reply]
    assert "context" in flaky.recall(query="anything")
    proxy.faults = [lose_reply]
    messages = [{"role": "user", "text": "Hello."}]
    source = flaky.submit_conversation(messages=messages, external_id=unique)
    sources = cairn.paginate(routes.list_sources())
    assert [one["id"] for one in sources if one["external_id"] == unique] == [source["id"]]


def test_any_request_waits_as_a_429_asks(cairn, flaky, proxy, unique):
    id = cairn.store(text="Before.", workspace=unique)["id"]
    proxy.faults = [problem(429, "rate_limited", retry_after=1)]
    assert flaky.update(id, text="After.")["revision"] == 2
    assert proxy.seen[1].at - proxy.seen[0].at > 0.9


@pytest.mark.parametrize("retry_after", [3600, formatdate(time.time() + 7200, usegmt=True)])
def test_a_long_wait_is_left_to_the_caller(flaky, proxy, retry_after):
    proxy.faults = [problem(429, "quota_exceeded", retry_after)]
    with pytest.raises(ThrottledError) as raised:
        flaky.store(text="Too much.")
    assert raised.value.retry_after >= 3600 and len(proxy.seen) == 1


@pytest.mark.parametrize(("status", "sent"), [(503, 2), (500, 1)])
def test_attempts_end(connect, proxy, status, sent):
    proxy.faults = [problem(status, "broken")] * 3
    with pytest.raises(ServerError):
        connect(proxy.url, attempts=2).me()
    assert len(proxy.seen) == sent


def test_a_silent_server_times_out(connect, proxy):
    proxy.faults = [hang]
    with pytest.raises(TransportError, match="timed out|Timeout"):
        connect(proxy.url, attempts=1, timeout=0.05).me()


def test_any_request_is_repeated_if_it_never_left(closed_proxy):
    sent = []

    def open_for_the_second(request):
        sent.append(request)
        if len(sent) == 2:
            closed_proxy.start()

    with httpx.Client(event_hooks={"request": [open_for_the_second]}) as http:
        cairn = Client(closed_proxy.url, http=http)
        assert cairn.call(routes.begin_trace({"thought": "Why?", "confidence": 0.9}))["trace_id"]
    assert (len(sent), len(closed_proxy.seen)) == (2, 1)
