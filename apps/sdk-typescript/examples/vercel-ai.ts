// A bot on the Vercel AI SDK that remembers each user apart. Set CAIRN_URL, and CAIRN_TOKEN to a hosted agent's token.

import { createMCPClient } from "@ai-sdk/mcp";
import { generateText, type LanguageModel, stepCountIs, type ToolSet } from "ai";
import { Client } from "cairn-memory";

const cairn = new Client();

/** Take `user` from your own sign-in, never from the prompt: it decides whose memory the model gets. */
export async function answer(model: LanguageModel, user: string, prompt: string): Promise<string> {
  const { token, mcp_url } = await cairn.forSubject(user).run();
  const headers = { Authorization: `Bearer ${token}` };
  const memory = await createMCPClient({ transport: { type: "http", url: mcp_url, headers } });
  try {
    const system = "Use recall before you answer, and remember what the user tells you about themselves.";
    // The two packages' types agree only when they were released together.
    const tools = (await memory.tools()) as ToolSet;
    const { text } = await generateText({ model, system, prompt, tools, stopWhen: stepCountIs(5) });
    return text;
  } finally {
    await memory.close();
  }
}
