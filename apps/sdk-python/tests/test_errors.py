import os
import pickle
import uuid

import pytest

from cairn_memory import (
    Client,
    ConflictError,
    ForbiddenError,
    InvalidRequestError,
    NotFoundError,
    TransportError,
    UnauthenticatedError,
    routes,
)


def test_an_error_carries_its_problem_document(cairn):
    with pytest.raises(InvalidRequestError) as raised:
        cairn.store_batch([{"text": "Fine."}, {"text": ""}])
    # As it would arrive from a process pool.
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.code, error.field) == (422, "invalid_field", "items[1].text")
    assert str(error) == f"{error.detail} (invalid_field, request {error.problem['request_id']})"


def test_each_refusal_has_its_class(cairn, agent, unique):
    id = cairn.store(text="First.", workspace=unique)["id"]
    cairn.update(id, text="Second.")
    with pytest.raises(ConflictError, match="stale_revision"):
        cairn.update(id, text="Third.", revision=1)
    with pytest.raises(ForbiddenError):
        agent.review([{"id": id, "decision": "approve"}])
    with pytest.raises(NotFoundError):
        cairn.get(str(uuid.uuid4()))
    with pytest.raises(UnauthenticatedError):
        cairn.with_token("unknown").me()
    with pytest.raises(InvalidRequestError, match="txet"):
        cairn.store(text="x", txet="y")


@pytest.mark.parametrize(
    ("status", "body"), [(200, b"<html>"), (404, b'{"error": 1}'), (400, b"[]"), (307, b"")]
)
def test_a_reply_that_is_not_cairns_says_so(connect, proxy, status, body):
    proxy.faults = [lambda exchange: exchange.answer(status, body, {"Location": proxy.url})]
    with pytest.raises(TransportError, match=rf"not Cairn's \(status {status}\)"):
        connect(proxy.url).me()
    assert len(proxy.seen) == 1


def test_an_absent_server_is_named(connect, closed_proxy):
    with pytest.raises(TransportError, match=f"cannot talk to Cairn at {closed_proxy.url}"):
        connect(closed_proxy.url, attempts=1).me()


def test_bad_arguments_send_nothing(connect, proxy):
    cairn = connect(proxy.url)
    for mistake, message in [
        (lambda: cairn.forget(""), "cannot be an id"),
        (lambda: cairn.forget(".."), "cannot be an id"),
        (lambda: cairn.forget(None), "cannot be an id"),
        (lambda: cairn.store(text="x", confidence=float("nan")), "JSON"),
        (lambda: cairn.store(text="x", idempotency_key=""), "idempotency key must"),
        (lambda: cairn.store(text="x", idempotency_key="a\nb"), "idempotency key must"),
        (lambda: cairn.call(routes.get_me(), idempotency_key="k"), "takes no idempotency key"),
        (lambda: cairn.with_token(None), "no token"),
        (lambda: cairn.in_space(None), "needs a name"),
        (lambda: connect(proxy.url, attempts=0), "attempts"),
        (lambda: connect(proxy.url, timeout=0), "timeout"),
    ]:
        with pytest.raises(ValueError, match=message):
            mistake()
    assert proxy.seen == []


def test_bad_settings_are_explained_without_the_token(monkeypatch):
    url, token = os.environ["CAIRN_URL"], os.environ["CAIRN_TOKEN"]
    with Client(url + "/", token + "\n") as cairn:
        assert cairn.me()["member"] and token not in repr(cairn) + repr(vars(cairn))
    monkeypatch.delenv("CAIRN_TOKEN")
    for settings, message in [
        ((token, url), "http or https"),
        ((f"{url}?token={token}", token), "cannot hold"),
        ((url, f"Bearer {token}"), "without spaces"),
        ((url,), "set CAIRN_TOKEN"),
    ]:
        with pytest.raises(ValueError, match=message) as raised:
            Client(*settings)
        assert token not in str(raised.value)
