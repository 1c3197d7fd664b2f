import assert from "node:assert/strict";
import { test } from "node:test";
import type { ModelMessage, UIMessage } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { routes } from "cairn-memory";
import { all, cairn, hostedAgent, unique } from "./support.js";

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/** Calls one tool, and then says what the tool gave it. */
function modelCalling(toolName: string, input: object) {
  return new MockLanguageModelV3({
    doGenerate: async ({ prompt }) => {
      const last = prompt.at(-1);
      const called = last?.role === "tool";
      return {
        content: called
          ? [{ type: "text", text: JSON.stringify(last.content) }]
          : [{ type: "tool-call", toolCallId: "1", toolName, input: JSON.stringify(input) }],
        finishReason: { unified: called ? "stop" : "tool-calls", raw: undefined },
        usage,
        warnings: [],
      };
    },
  });
}

test("the example remembers in one run, recalls in another, and tells nobody else", async (t) => {
  const { token } = await hostedAgent();
  process.env.CAIRN_TOKEN = token;
  const { answer } = await import("../examples/vercel-ai.js");
  const text = "I am allergic to peanuts.";
  const query = "What am I allergic to?";
  const requests = t.mock.method(globalThis, "fetch");
  const runsStarted = () => requests.mock.calls.filter((call) => String(call.arguments[0]).endsWith("/v1/runs")).length;

  await answer(modelCalling("remember", { text }), "ana", text);
  const now = performance.now.bind(performance);
  t.mock.method(performance, "now", () => now() + 900_000);
  assert.match(await answer(modelCalling("recall", { query }), "ana", query), /allergic to peanuts/);
  assert.equal(runsStarted(), 2);

  const toBen = await answer(modelCalling("recall", { query }), "ben", query);
  assert.match(toBen, /tool-result/);
  assert.doesNotMatch(toBen, /peanuts|error/i);
  assert.deepEqual(await all(cairn.withToken(token).forSubject("ben").list()), []);
});

test("the AI SDK's messages are submitted as they are", async () => {
  const [said, replied] = ["I live in Lisbon.", "Noted."];
  const photograph = Buffer.alloc(12_000_000);
  const call = { toolCallId: "1", toolName: "weather" };
  const forModel: ModelMessage[] = [
    { role: "user", content: [{ type: "image", image: photograph }] },
    { role: "user", content: said },
    { role: "assistant", content: [{ type: "tool-call", ...call, input: {} }] },
    { role: "tool", content: [{ type: "tool-result", ...call, output: { type: "text", value: "Sunny." } }] },
    {
      role: "assistant",
      content: [
        { type: "reasoning", text: "Be brief." },
        { type: "text", text: replied },
      ],
    },
  ];
  const url = `data:image/png;base64,${photograph.toString("base64")}`;
  const forPeople: UIMessage[] = [
    {
      id: "1",
      role: "user",
      parts: [
        { type: "file", mediaType: "image/png", url },
        { type: "text", text: said },
      ],
    },
    { id: "2", role: "assistant", parts: [{ type: "step-start" }, { type: "text", text: replied, state: "done" }] },
  ];
  const kept = { retain: true, workspace: unique() };
  for (const { id } of [
    await cairn.submitConversation({ messages: forModel, ...kept }),
    await cairn.submitConversation({ messages: forPeople, ...kept }),
    await cairn.submitConversation({
      messages: [
        { role: "user", content: said, name: "Ana" },
        { role: "assistant", content: replied, refusal: null },
      ],
      ...kept,
    }),
  ]) {
    const { messages } = await cairn.call(routes.getSource(id));
    const spoken = messages?.filter(({ role }) => role !== "tool");
    assert.deepEqual(spoken, [
      { role: "user", text: said },
      { role: "assistant", text: replied },
    ]);
  }
});
