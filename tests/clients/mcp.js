// Calls every tool with the official TypeScript client, v1: node mcp.js URL TOKEN FOREIGN_TOKEN
// The client checks every result against the tool's output schema.
// The organization has one domain, `handbook`, whose one document says "Deploys freeze on Fridays."
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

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
assert.match(client.transport.protocolVersion, /^2025-/);
assert.match(client.getInstructions(), /recall/);
const { tools } = await client.listTools();
for (const tool of tools) assert.ok(tool.outputSchema, tool.name);
const uncalled = new Set(each(tools, "name"));

function each(items, field) {
  return items.map((item) => item[field]);
}

async function call(name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, `${name}: ${result.content[0]?.text}`);
  uncalled.delete(name);
  return result.structuredContent;
}

async function callUntil(name, args, done) {
  for (let tries = 0; tries < 900; tries++) {
    const result = await call(name, args);
    if (done(result)) return result;
    await sleep(200);
  }
  assert.fail(`gave up waiting for ${name}`);
}

async function memory() {
  const query = "When is staging restored?";
  assert.deepEqual((await call("recall", { query })).items, []);

  const text = "The staging database is restored every Monday.";
  const details = { title: "Staging", tags: ["ops"], metadata: { team: "data" }, workspace: "shop" };
  const { id } = await call("remember", { text, kind: "procedural", ...details });
  const search = { query, workspace: "shop" };
  assert.deepEqual(each((await call("recall", search)).items, "id"), [id]);
  const { content } = await client.callTool({ name: "recall", arguments: search });
  assert.ok(content[0].text.includes(`> ${text}`));

  const observation = "It takes an hour.";
  await call("update_memory", { id, add_observations: [observation] });
  const items = [{ action: "create", text: "Backups are kept for thirty days." }];
  const [backups] = each((await call("batch_memories", { items, workspace: "shop" })).results, "id");
  assert.ok((await call("link_memories", { from: id, relation: "depends_on", to: backups })).linked);

  const read = await call("get_memory", { id, related: 1 });
  assert.equal(read.text, text);
  assert.deepEqual(each(read.observations, "text"), [observation]);
  assert.deepEqual(each(read.related.ancestors, "id"), [backups]);
  const [hit] = (await call("recall", { ...search, related: 1, limit: 1 })).items;
  assert.deepEqual(each(hit.related.ancestors, "id"), [backups]);

  const page = { workspace: "shop", limit: 1 };
  const first = await call("list_memories", page);
  const second = await call("list_memories", { ...page, cursor: first.next_cursor });
  assert.deepEqual(each([...first.items, ...second.items], "id"), [backups, id]);

  assert.equal((await call("forget", { id })).id, id);
  assert.equal((await client.callTool({ name: "get_memory", arguments: { id } })).isError, true);
}

async function graph() {
  const { id } = await call("remember", { text: "Maria Lopez works at Globex." });
  const overview = await callUntil("get_overview", {}, (result) => result.indexing_pending === 0);
  assert.equal(overview.indexing_failed, 0);

  const entity = "Maria Lopez";
  assert.ok(each((await call("explore_entities")).entities, "name").includes(entity));
  const [job] = (await call("explore_entities", { entity })).relations;
  assert.deepEqual([job.relation, job.object, job.memories], ["works_at", "Globex", [id]]);
  assert.ok((await call("explore_entities", { entity, timeline: true })).timeline.length > 0);
  const { paths } = await call("search_graph", { from: entity, steps: [{ relations: ["works_at"] }] });
  assert.deepEqual(each(each(paths, "to"), "name"), ["Globex"]);
}

async function scratchpad() {
  const [key, value] = ["plan", "Read, then write."];
  await call("scratchpad", { action: "set", key, value });
  assert.equal((await call("scratchpad", { action: "get", key })).value, value);
  assert.deepEqual(each((await call("scratchpad", { action: "list" })).entries, "key"), [key]);
  await call("scratchpad", { action: "delete", key });
  assert.deepEqual((await call("scratchpad", { action: "list" })).entries, []);
}

async function reasoning() {
  const { trace_id, current: root } = await call("think", { thought: "The build is slow.", confidence: 0.9 });
  const doubt = await call("think", { trace_id, thought: "The cause is unclear.", confidence: 0.3 });
  assert.ok(doubt.current.branch_point);
  const alternatives = [{ thought: "The cache is cold.", confidence: 0.5 }, { thought: "Linking is slow." }];
  await call("select_path", { trace_id, alternatives, selected_index: 0 });
  assert.equal((await call("show_current_path", { trace_id })).thoughts.at(-1).thought, "The cache is cold.");
  const unexplored = await call("get_unexplored_branches", { trace_id });
  assert.deepEqual(each(unexplored.thoughts, "thought"), ["Linking is slow."]);
  assert.equal((await call("backtrack", { trace_id })).current.id, root.id);
}

async function knowledge() {
  const domain = "handbook";
  assert.deepEqual(each((await call("list_domains")).domains, "slug"), [domain]);
  const search = { query: "When do deploys freeze?" };
  const [{ id }] = (await callUntil("search_knowledge", search, ({ items }) => items.length > 0)).items;
  assert.deepEqual(each((await call("read_document", { domain })).documents, "id"), [id]);
  assert.match((await call("read_document", { domain, id })).text, /Deploys freeze on Fridays\./);
}

for (const group of [memory, graph, scratchpad, reasoning, knowledge]) await group();
assert.deepEqual([...uncalled], []);
await client.close();
console.log("ok");
