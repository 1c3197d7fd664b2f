import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from proxy import lose_reply, problem

from cairn_memory import (
    AsyncClient,
    Client,
    ForbiddenError,
    NotFoundError,
    UnauthenticatedError,
    _runs,
    routes,
)

RUNS, MEMORIES = "/v1/runs", "/v1/memories"


@pytest.fixture
def app(connect, proxy, hosted):
    return connect(proxy.url, hosted["token"])


def paths(proxy):
    """Those that were asked for since the last look."""
    seen, proxy.seen = proxy.seen, []
    return [one.path.partition("?")[0] for one in seen]


def texts(client):
    return [memory["text"] for memory in client.list()]


def test_each_person_has_a_memory_of_their_own(cairn, app, unique):
    cairn.store(text="Private.", workspace=unique)
    address = cairn.me()["member"]["email"]
    people = [app.for_member(address), *map(app.for_subject, [address, "ana", "Ana"])]
    for number, person in enumerate(people):
        person.store(text=f"Locker {number}")
    assert [texts(person) for person in people] == [[f"Locker {n}"] for n in range(4)]
    assert texts(people[0].for_subject("ana")) == ["Locker 2"]
    assert texts(people[2].with_token(people[3].run()["token"])) == ["Locker 3"]
    with pytest.raises(ForbiddenError, match="runs_only"):
        texts(app)

    assert cairn.call(routes.erase_runtime_memory(unique))["kind"] == "runtime"
    assert texts(people[0]) == []


def test_a_run_starts_on_first_use_and_is_shared_within_one_credential(app, proxy, hosted):
    ana = app.for_subject("ana")
    assert paths(proxy) == []
    ana.store(text="One.")
    app.for_subject("ana").store(text="Two.")
    app.with_token(hosted["token"]).for_subject("ana").store(text="Three.")
    assert "/mcp" in ana.run()["mcp_url"] and ana.run()["token"] not in repr(vars(ana))
    assert paths(proxy) == [RUNS, MEMORIES, MEMORIES, MEMORIES]
    with pytest.raises(UnauthenticatedError):
        app.with_token("unknown").for_subject("ana").run()


def test_threads_start_one_run(proxy, hosted):
    with Client(proxy.url, hosted["token"]) as app, ThreadPoolExecutor(8) as threads:
        tokens = set(threads.map(lambda _: app.for_subject("ana").run()["token"], range(8)))
    assert (len(tokens), paths(proxy)) == (1, [RUNS])


def test_tasks_start_one_run_and_renew_it_once(proxy, hosted):
    async def crowd():
        async with AsyncClient(proxy.url, hosted["token"]) as app:
            for _ in range(2):
                await asyncio.gather(*(app.for_subject("ana").indexing() for _ in range(4)))
                assert paths(proxy).count(RUNS) == 1
                with Client(token=hosted["token"]) as elsewhere:
                    elsewhere.erase_subject("ana")

    asyncio.run(crowd())


def test_a_run_is_renewed_with_a_third_left(app, proxy, monkeypatch):
    ana = app.for_subject("ana")
    for now, started in [(0, [RUNS]), (599, []), (601, [RUNS]), (1200, [])]:
        monkeypatch.setattr(_runs, "monotonic", lambda now=now: now)
        ana.run()
        assert paths(proxy) == started


@pytest.mark.parametrize("clock_stops", [False, True])
def test_a_run_that_has_ended_is_replaced(app, proxy, monkeypatch, clock_stops):
    if clock_stops:
        monkeypatch.setattr(_runs, "monotonic", lambda: 0)
    ana = app.for_subject("ana")
    with monkeypatch.context() as briefly:
        briefly.setattr(_runs, "RUN_SECONDS", 1)
        first = ana.run()
    time.sleep(1.1)
    with pytest.raises(UnauthenticatedError):
        texts(app.with_token(first["token"]))
    paths(proxy)
    ana.store(text="Once.")
    assert paths(proxy) == [MEMORIES] * clock_stops + [RUNS, MEMORIES]
    assert texts(ana) == ["Once."]


def test_a_refusal_is_answered_with_one_new_run(cairn, app, proxy, hosted):
    ana = app.for_subject("ana")
    ana.store(text="Before.")
    cairn.with_token(hosted["token"]).erase_subject("ana")
    paths(proxy)
    assert (texts(ana), paths(proxy)) == ([], [MEMORIES, RUNS, MEMORIES])

    def forward(exchange):
        reply = exchange.forward()
        exchange.answer(reply.status_code, reply.content)

    proxy.faults = [problem(401, "unauthenticated"), forward, problem(401, "unauthenticated")]
    with pytest.raises(UnauthenticatedError):
        texts(ana)
    assert paths(proxy) == [MEMORIES, RUNS, MEMORIES]

    cairn.call(routes.revoke_credential(hosted["id"]))
    with pytest.raises(UnauthenticatedError):
        texts(ana)
    assert paths(proxy) == [MEMORIES, RUNS]


def test_starting_a_run_is_repeated_without_a_key(app, proxy):
    proxy.faults = [lose_reply]
    assert app.for_subject("ana").run()["token"]
    assert [(one.path, one.key) for one in proxy.seen] == [(RUNS, None)] * 2


def test_only_recent_runs_are_kept(app, proxy, monkeypatch):
    monkeypatch.setattr(_runs, "MOST_KEPT", 2)
    for subject, started in zip("abacab", [1, 1, 0, 1, 0, 1], strict=True):
        app.for_subject(subject).run()
        assert len(paths(proxy)) == started


def test_subjects_are_listed_exported_and_erased(app, proxy):
    odd = "acme/ana ü?#%2F"
    app.for_subject(odd).store_batch({"text": text} for text in "abc")
    app.for_subject("ben").store(text="Stays.")
    assert {one["subject"] for one in app.subjects(page_size=1)} == {odd, "ben"}
    pages = list(app.export_subject(odd, page_size=2))
    assert len(pages) > 1
    assert sorted(one["text"] for page in pages for one in page["memories"]) == ["a", "b", "c"]

    assert app.erase_subject(odd)["kind"] == "subject"
    assert [one["subject"] for one in app.subjects()] == ["ben"]
    paths(proxy)
    assert (texts(app.for_subject(odd)), paths(proxy)) == ([], [RUNS, MEMORIES])


def test_a_memory_is_found_by_its_key(app):
    ana, key = app.for_subject("ana"), "plan/a b&c"
    assert ana.get_by_key(key) is None
    first = ana.store(text="Basic.", key=key, workspace="shop")
    ana.store(text="Premium.", key=key, workspace="shop")
    found = ana.get_by_key(key, workspace="shop")
    assert (found["id"], found["text"], ana.get_by_key(key)) == (first["id"], "Premium.", None)
    with pytest.raises(NotFoundError, match="no such member"):
        app.for_member("nobody@example.com").get_by_key(key)


def test_nobody_is_acted_for_by_mistake(app, proxy):
    for mistake in [lambda: app.for_subject(None), lambda: app.for_member(""), app.run]:
        with pytest.raises(ValueError):
            mistake()
    assert paths(proxy) == []
