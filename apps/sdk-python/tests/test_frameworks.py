"""The examples, with scripted models that remember in one conversation and recall in another."""

import asyncio

import with_openai_agents
import with_pydantic_ai
from agents.testing import ScriptedModel, assistant_message, function_call
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

from cairn_memory import AsyncClient

FACT, QUESTION = "My bicycle is a green Brompton.", "Which bicycle do I have?"


def check(token, use_tool):
    """`use_tool` has the model call a tool, and gives what the model was told in return."""

    async def converse():
        async with AsyncClient(token=token) as cairn:
            await use_tool(cairn, "ana", "remember", {"text": FACT})
            assert [one["text"] async for one in cairn.for_subject("ana").list()] == [FACT]
        async with AsyncClient(token=token) as cairn:
            assert FACT in await use_tool(cairn, "ana", "recall", {"query": QUESTION})
            assert FACT not in await use_tool(cairn, "ben", "recall", {"query": QUESTION})

    asyncio.run(converse())


def test_openai_agents(hosted):
    async def use_tool(cairn, user, name, arguments):
        call = function_call(name, arguments, call_id="1")
        model = ScriptedModel([[call], [assistant_message("Done.")]])
        assert await with_openai_agents.answer(cairn, user, "Hello.", model) == "Done."
        return str(model.calls[-1].input[-1]["output"])

    check(hosted["token"], use_tool)


def test_pydantic_ai(hosted):
    async def use_tool(cairn, user, name, arguments):
        def script(messages, _):
            last = messages[-1].parts[-1]
            if isinstance(last, ToolReturnPart):
                return ModelResponse([TextPart(last.model_response_str())])
            return ModelResponse([ToolCallPart(name, arguments)])

        return await with_pydantic_ai.answer(cairn, user, "Hello.", FunctionModel(script))

    check(hosted["token"], use_tool)
