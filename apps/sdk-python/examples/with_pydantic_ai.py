"""A Pydantic AI assistant with a memory for each user. It needs `pydantic-ai-slim[mcp]`, and the
extra and the key of the model's provider.

Set CAIRN_URL, and CAIRN_TOKEN to a hosted agent's credential, then:

    python with_pydantic_ai.py ana "Remember that I am on call this week." openai:gpt-5
"""

import asyncio
import sys

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models import Model

from cairn_memory import AsyncClient


async def answer(cairn: AsyncClient, user: str, message: str, model: Model | str) -> str:
    run = await cairn.for_subject(user).run()
    agent = Agent(
        model,
        instructions="Recall before you answer, and remember what the user tells you.",
        toolsets=[MCPToolset(run["mcp_url"], auth=run["token"])],
    )
    return (await agent.run(message)).output


async def main(user: str, message: str, model: str) -> None:
    async with AsyncClient() as cairn:
        print(await answer(cairn, user, message, model))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
