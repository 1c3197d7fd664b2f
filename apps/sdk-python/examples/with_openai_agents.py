"""An OpenAI Agents assistant with a memory for each user. It needs `openai-agents`.

Set CAIRN_URL, OPENAI_API_KEY, and CAIRN_TOKEN to a hosted agent's credential, then:

    python with_openai_agents.py ana "Remember that I am on call this week."
"""

import asyncio
import sys

from agents import Agent, Model, RunConfig, Runner
from agents.mcp import MCPServerStreamableHttp

from cairn_memory import AsyncClient


async def answer(cairn: AsyncClient, user: str, message: str, model: Model | None = None) -> str:
    run = await cairn.for_subject(user).run()
    headers = {"Authorization": f"Bearer {run['token']}"}
    async with MCPServerStreamableHttp(
        {"url": run["mcp_url"], "headers": headers, "timeout": 60},
        client_session_timeout_seconds=60,
    ) as memory:
        agent = Agent(
            name="Assistant",
            instructions="Recall before you answer, and remember what the user tells you.",
            model=model,
            mcp_servers=[memory],
        )
        # A trace would send what was recalled to OpenAI's dashboard.
        result = await Runner.run(agent, message, run_config=RunConfig(tracing_disabled=True))
    return str(result.final_output)


async def main(user: str, message: str) -> None:
    async with AsyncClient() as cairn:
        print(await answer(cairn, user, message))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
