import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { NotFoundError, routes } from "cairn-memory";
import { startProxy } from "./proxy.js";
import { agent, all, cairn, ids, unique } from "./support.js";

async function eventually<T>(find: () => Promise<T | undefined>): Promise<T> {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(200)) {
    const found = await find();
    if (found) return found;
  }
  assert.fail("it did not come in time");
}

test("a memory is stored, recalled, edited, forgotten and erased", async () => {
  const workspace = unique();
  const text = `Deploys of ${workspace} freeze on Fridays: "凍結" <b>🧊</b>`;
  const { id, updated_at } = await cairn.store({ text, title: "Freeze", workspace });
  const { items } = await cairn.recall({ query: `When do deploys of ${workspace} freeze?`, workspace });
  assert.deepEqual([items[0]?.id, items[0]?.text], [id, text]);

  const updated = await cairn.update(id, { title: null, tags: ["release"], workspace: undefined });
  assert.deepEqual([updated.title, updated.tags, updated.workspace], [null, ["release"], workspace]);
  assert.equal((await cairn.get(id, { as_of: updated_at })).title, "Freeze");

  assert.equal((await cairn.forget(id)).erased, false);
  assert.deepEqual(ids(await all(cairn.list({ workspace, forgotten: true }))), [id]);
  assert.equal((await cairn.restore(id)).text, text);
  assert.equal((await cairn.erase(id)).erased, true);
  await assert.rejects(cairn.restore(id), NotFoundError);
  assert.ok(Number.isInteger((await cairn.indexing()).pending));
});

test("what an agent stores reaches bootstrap after review", async () => {
  const workspace = unique();
  assert.equal((await cairn.me()).agent, null);
  const { id, text } = await agent.store({ text: `Never force-push to ${workspace}.`, workspace });
  assert.ok(!(await agent.bootstrap({ workspace })).context.includes(text));
  assert.ok((await cairn.reviewQueue({ limit: 500 })).items.some((entry) => entry.memory.id === id));

  const change = await cairn.review([{ id, decision: "approve" }]);
  assert.ok((await agent.bootstrap({ workspace })).context.includes(text));
  assert.equal((await cairn.undo(change.change_id)).items[0]?.review, "unreviewed");
});

test("a fold is listed and undone", async () => {
  const workspace = unique();
  const memory = { text: `Releases of ${workspace} are tagged from main.`, workspace };
  const [kept, copy] = [await cairn.store(memory), await agent.store(memory)];
  const fold = async () => (await all(cairn.folds())).find((one) => one.copy.id === copy.id);
  assert.equal((await eventually(fold)).survivor.id, kept.id);
  await cairn.restore(copy.id);
  assert.equal(await fold(), undefined);
});

test("a report of missing code marks a note", async () => {
  const workspace = unique();
  const { id, revision } = await cairn.store({ text: "Seed with scripts/seed.sh.", workspace, commit: "a".repeat(40) });
  const findings = [{ name: "scripts/seed.sh", fate: "gone" }];
  await agent.reportCode({ commit: "b".repeat(40), notes: [{ id, revision, findings }] });
  const { items } = await cairn.recall({ query: "scripts/seed.sh", workspace });
  assert.equal(items.find((item) => item.id === id)?.may_be_outdated, true);
});

test("the graph is read as it was known", async () => {
  const workspace = unique();
  const path = `src/${workspace}/cart.py`;
  await cairn.store({ text: `parse_cart() lives in ${path}.`, workspace });
  await eventually(async () => (await cairn.call(routes.listEntities({ name: path }))).items[0]);
  assert.equal((await cairn.call(routes.getEntity(path))).type, "path");
  await assert.rejects(cairn.call(routes.getEntity(path, { as_of: "2020-01-01T00:00:00Z" })), NotFoundError);
});

test("lists fetch pages as they are wanted", async (t) => {
  const workspace = unique();
  const { client, arrivals } = await startProxy(t);
  const stored = await cairn.storeBatch(
    [0, 1, 2, 3, 4, 5, 6].map((n) => ({ text: `Step ${n}`, workspace, metadata: { odd: n % 2 === 1 } })),
  );
  const memories = client.list({ workspace }, { pageSize: 3 });
  const first = await memories.next();
  assert.ok(!first.done && arrivals.length === 1);
  const listed = ids([first.value, ...(await all(memories))]);
  assert.deepEqual([[...listed].sort(), arrivals.length], [ids(stored).sort(), 3]);

  assert.deepEqual(ids(await all(cairn.list({ workspace, limit: 4 }, { pageSize: 3 }))), listed.slice(0, 4));
  assert.deepEqual(await all(cairn.list({ workspace, limit: 0 })), []);
  assert.equal((await all(cairn.list({ workspace, metadata: { odd: true }, kind: undefined }))).length, 3);
  const { next_cursor } = await cairn.call(routes.listMemories({ workspace, limit: 5 }));
  assert.deepEqual(ids(await all(cairn.list({ workspace, cursor: next_cursor ?? "" }))), listed.slice(5));
});

test("an export comes in pages that import takes", async () => {
  const workspace = unique();
  const stored = await cairn.storeBatch([1, 2, 3, 4, 5].map((n) => ({ text: `Page ${n}`, workspace })));
  const pages = await all(cairn.export({ pageSize: 4 }));
  const exported = new Set(pages.flatMap((page) => ids(page.memories)));
  assert.ok(pages[0] && pages.length > 1 && stored.every(({ id }) => exported.has(id)));
  const imported = await cairn.importPage(pages[0]);
  assert.deepEqual([imported.memories, imported.present], [0, 4]);
});

test("domains are filled, listed and searched", async () => {
  const slug = unique();
  await cairn.call(routes.createDomain({ slug, name: "Legal", visibility: "restricted", labels: [slug] }));
  const { id } = await cairn.call(routes.addDocument(slug, { title: "NDA", text: `Sign ${slug}.` }));
  await cairn.call(routes.uploadFile(Buffer.from("# Leave\n\nTake thirty days."), { name: "a b.md", domain: slug }));

  assert.equal((await cairn.domains({ label: slug }))[0]?.slug, slug);
  assert.equal((await all(cairn.paginate(routes.listDocuments(slug), { pageSize: 1 }))).length, 2);
  assert.equal((await cairn.searchKnowledge({ query: slug })).items[0]?.id, id);
  assert.match((await cairn.searchKnowledge({ query: "thirty days", domain: slug })).context, /thirty/);
  assert.equal((await cairn.call(routes.getDocumentRevision(slug, id, 1))).title, "NDA");
  // A domain takes the place of the client's space.
  assert.ok((await cairn.inSpace("private").call(routes.listEntities({ domain: slug }))).items);
  assert.equal(await cairn.call(routes.deleteDomain(slug)), undefined);
});

test("pages are found by folder, path and link, and reported", async () => {
  const slug = unique();
  const upload = async (name: string, text: string) => {
    const [id] = (await cairn.call(routes.uploadFile(Buffer.from(text), { name, domain: slug }))).stored;
    assert.ok(id);
    return id;
  };
  await cairn.call(routes.createDomain({ slug, name: "Book", visibility: "organization" }));
  const url = "https://book.example/pay";
  const leave = await upload("hr/leave.md", "Leave is paid with the [salary](../money/pay%20day.md#when).");
  const pay = await upload("money/pay day.md", `---\nsource_url: ${url}\n---\nThe salary comes on Friday.`);

  const { items } = await agent.searchKnowledge({ query: "salary", domain: slug, filter: { folder: "money" } });
  assert.deepEqual([ids(items), items[0]?.url], [[pay], url]);
  assert.equal((await agent.readPage(slug, "hr/leave.md")).id, leave);
  assert.equal((await agent.readPage(slug, "../money/pay%20day.md#when", { linkedFrom: leave })).id, pay);
  // Only the page that has the link says which of the two it means.
  const index = await upload("money/index.md", "All about money.");
  await upload("hr/index.md", "All about people.");
  assert.equal((await agent.readPage(slug, "index.md", { linkedFrom: pay })).id, index);
  await assert.rejects(agent.readPage(slug, "hr/travel.md"), NotFoundError);

  const report = await agent.reportDocument(slug, pay, { text: "It comes on Monday now." });
  assert.deepEqual([report.document_id, report.text], [pay, "It comes on Monday now."]);
  assert.deepEqual(ids(await all(cairn.paginate(routes.listFeedback(slug)))), [report.id]);
  await cairn.call(routes.deleteDomain(slug));
});

test("inSpace reaches runtime memory", async () => {
  const workspace = unique();
  const identity = (await agent.me()).agent;
  assert.ok(identity);
  await cairn.call(routes.updateAgent(identity.id, { memory: { store: "managed", read: "tool", write: "tool" } }));
  const { id } = await agent.inSpace("runtime").store({ text: "The cursor is at 40.", workspace });
  const runtime = cairn.inSpace(`runtime:${identity.name}`);
  assert.deepEqual(ids(await all(runtime.list({ workspace }))), [id]);
  assert.deepEqual([await all(cairn.list({ workspace })), await all(agent.list({ workspace }))], [[], []]);
  // The audit log's `space` is another thing, and its export is text.
  assert.match(await runtime.call(routes.exportEvents()), /^\{.*"action".*\}\n/);
});

test("a name in a path stays one name", async () => {
  const key = `../${unique()}/é ?a=%2F#b`;
  await cairn.call(routes.putNote(key, { value: [1, null] }));
  const note = await cairn.call(routes.getNote(key));
  assert.deepEqual([note.key, note.value], [key, [1, null]]);
});

test("replies may gain fields and values", async (t) => {
  const { client } = await startProxy(t, async (response, forward) => {
    response.end(JSON.stringify({ ...JSON.parse(String((await forward()).body)), audience: "galaxy", mood: "calm" }));
  });
  const me = await client.me();
  assert.ok(me.audience === "galaxy" && "mood" in me);
});

test("a key names one memory in a workspace", async () => {
  const [workspace, key] = [unique(), `${unique()}/é &a=#b`];
  assert.equal(await cairn.getByKey(key, workspace), null);
  const { id } = await cairn.store({ text: "Ana is on call.", key, workspace });
  await cairn.store({ text: "Ben is on call.", key, workspace });
  const found = await cairn.getByKey(key, workspace);
  assert.deepEqual([found?.id, found?.text, await cairn.getByKey(key)], [id, "Ben is on call.", null]);
  assert.ok((await agent.store({ text: "Cy is on call.", key, workspace })).proposal_id);
  await assert.rejects(cairn.withToken("unknown").getByKey(key), { status: 401 });
});
