"""For mypy, which fails if a reply's type is lost or an ignored mistake goes unnoticed."""

from typing import assert_type

from cairn_memory import AsyncClient, Client, routes, types


def blocking(cairn: Client) -> None:
    assert_type(cairn.store(text="x", status="from-a-later-server"), types.MemoryView)
    assert_type(next(cairn.list(metadata={"a": 1})), types.Memory)
    assert_type(cairn.call(routes.put_note("key", {"value": [1]})), types.Note)
    assert_type(cairn.call(routes.list_notes())["items"], list[types.Note])
    assert_type(next(cairn.paginate(routes.list_documents("legal"))), types.Document)
    assert_type(next(cairn.paginate(routes.review_queue())), types.QueueEntry)

    cairn.store(title="x")  # type: ignore[call-arg]
    cairn.recall(query="x", limit="5")  # type: ignore[arg-type]
    cairn.paginate(routes.get_me())  # type: ignore[arg-type]
    routes.get_document("legal")  # type: ignore[call-arg]
    routes.put_note("key", {})  # type: ignore[typeddict-item]


def hosted(cairn: Client, messages: list[types.Message], sent: list[types.SentMessage]) -> None:
    ana = cairn.for_subject("ana")
    assert_type(ana.run()["mcp_url"], str)
    assert_type(ana.get_by_key("plan"), types.Memory | None)
    assert_type(next(cairn.subjects()), types.Subject)
    ana.submit_conversation(messages=messages)
    ana.submit_conversation(messages=sent)
    ana.submit_conversation(messages=[{"role": "user", "content": [{"type": "text", "text": "x"}]}])
    routes.submit_conversation({"messages": messages})
    ana.submit_conversation(messages=["x"])  # type: ignore[list-item]


async def concurrent(cairn: AsyncClient) -> None:
    assert_type(await cairn.in_space("runtime").recall(query="x"), types.Recall)
    async for memory in cairn.list():
        assert_type(memory, types.Memory)
