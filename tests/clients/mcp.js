// Drives Cairn with the official TypeScript MCP client: node mcp.js URL TOKEN FOREIGN_TOKEN
// The client checks every result against the tool's output schema.
import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, token, foreignToken] = process.argv.slice(2);

async function connect(bearer) {
  const client = new Client({ name: "cairn-tests", version: "0" });
  const requestInit = { headers: { Authorization: `Bearer ${bearer}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client;
}

await assert.rejects(connect(foreignToken), { code: 401 });

const client = await connect(token);
assert.match(client.getInstructions(), /recall/);
const { tools } = await client.listTools();
for (const name of ["remember", "recall", "get_memory", "forget"]) {
  assert.ok(tools.some((tool) => tool.name === name && tool.outputSchema), name);
}

const call = (name, args) => client.callTool({ name, arguments: args });
assert.deepEqual((await call("recall", { query: "staging" })).structuredContent.items, []);

const text = "The staging database is restored every Monday.";
const { id } = (await call("remember", { text, kind: "procedural" })).structuredContent;
const recalled = await call("recall", { query: "When is staging restored?" });
assert.equal(recalled.structuredContent.items[0].id, id);
assert.ok(recalled.content[0].text.includes(`> ${text}`));
assert.equal((await call("get_memory", { id })).structuredContent.text, text);

assert.equal((await call("forget", { id })).structuredContent.id, id);
assert.equal((await call("get_memory", { id })).isError, true);
await client.close();
console.log("ok");
