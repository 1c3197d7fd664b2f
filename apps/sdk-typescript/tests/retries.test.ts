import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { type ApiRequest, Client, routes, ServerError, ThrottledError } from "cairn-memory";
import { badGateway, cutReply, hang, loseReply, problem, startProxy } from "./proxy.js";
import { all, cairn, ids, unique } from "./support.js";

const messages = [{ role: "user", text: "Hello." }];

// Together, since they mostly wait.
describe("retries", { concurrency: true }, () => {
  test("a write whose replies are lost happens once", async (t) => {
    const memory = { text: "Once.", workspace: unique() };
    const { client, arrivals } = await startProxy(t, loseReply, cutReply, badGateway);
    const { id } = await client.store(memory);
    assert.deepEqual([ids(await all(cairn.list({ workspace: memory.workspace }))), arrivals.length], [[id], 4]);
    assert.notEqual((await client.store(memory)).id, id);
  });

  test("batches and bulk creations happen once", async (t) => {
    const workspace = unique();
    const { client, faults } = await startProxy(t, loseReply);
    await client.storeBatch(["a", "b"].map((text) => ({ text, workspace })));
    faults.push(loseReply);
    await client.call(routes.changeMemories({ items: [{ create: { text: "c", workspace } }] }));
    assert.deepEqual((await all(cairn.list({ workspace }))).map((one) => one.text).sort(), ["a", "b", "c"]);
  });

  test("a caller's key outlasts the call", async () => {
    const idempotencyKey = unique();
    const store = (text: string) => cairn.store({ text, workspace: idempotencyKey }, { idempotencyKey });
    assert.equal((await store("Once.")).id, (await store("Once.")).id);
    await assert.rejects(store("Another."), { name: "ConflictError", code: "idempotency_key_reused" });
  });

  test("any write is repeated, and happens once", async (t) => {
    for (const fault of [loseReply, badGateway, problem(503, "unavailable")]) {
      const { id } = await cairn.store({ text: "Ana", workspace: unique() });
      const patch = { add_observations: [{ text: "Likes tea." }] };
      const requests: ApiRequest<unknown>[] = [
        routes.updateMemory(id, patch),
        routes.changeMemories({ items: [{ update: { id, patch } }] }),
        routes.submitConversation({ messages }),
        routes.reinforceMemory(id),
      ];
      for (const request of requests) {
        const { client, arrivals } = await startProxy(t, fault);
        await client.call(request);
        assert.equal(arrivals.length, 2);
      }
      assert.equal((await cairn.get(id)).observations.length, 2);
    }
  });

  test("searches and named conversations are repeated", async (t) => {
    const { client, faults } = await startProxy(t, problem(503, "unavailable"), loseReply);
    assert.ok((await client.recall({ query: "anything" })).items);
    faults.push(loseReply);
    const { id, external_id } = await client.submitConversation({ messages, external_id: unique() });
    const sources = await all(cairn.paginate(routes.listSources()));
    assert.deepEqual(ids(sources.filter((one) => one.external_id === external_id)), [id]);
  });

  test("any request waits as a 429 asks", async (t) => {
    const { id } = await cairn.store({ text: "Before.", workspace: unique() });
    const { client, arrivals } = await startProxy(t, problem(429, "rate_limited", 1));
    assert.equal((await client.update(id, { text: "After." })).revision, 2);
    assert.ok(Math.max(...arrivals) - Math.min(...arrivals) > 900);
  });

  test("a long wait is left to the caller", async (t) => {
    for (const retryAfter of [3600, new Date(Date.now() + 7_200_000).toUTCString()]) {
      const { client, arrivals } = await startProxy(t, problem(429, "quota_exceeded", retryAfter));
      const error = await client.store({ text: "Too much." }).catch((error: unknown) => error);
      assert.ok(error instanceof ThrottledError && Number(error.retryAfter) >= 3600 && arrivals.length === 1);
    }
  });

  test("attempts end", async (t) => {
    for (const { status, sent } of [
      { status: 503, sent: 2 },
      { status: 500, sent: 1 },
    ]) {
      const broken = problem(status, "broken");
      const { url, arrivals } = await startProxy(t, broken, broken, broken);
      await assert.rejects(new Client({ url, attempts: 2 }).me(), ServerError);
      assert.equal(arrivals.length, sent);
    }
  });

  test("a silent server times out", async (t) => {
    const { url } = await startProxy(t, hang);
    await assert.rejects(new Client({ url, attempts: 1, timeoutMs: 50 }).me(), /TransportError.*no answer in 50 ms/);
  });

  test("a signal ends a request, or the wait for the next", async (t) => {
    const reason = new Error("enough");
    for (const fault of [hang, problem(429, "rate_limited", 30)]) {
      const caller = new AbortController();
      const { client, arrivals } = await startProxy(t, (response, forward) => {
        fault(response, forward);
        setTimeout(() => caller.abort(reason), 100);
      });
      await assert.rejects(client.me({ signal: caller.signal }), (error) => error === reason);
      assert.equal(arrivals.length, 1);
    }
  });
});

test("any request is repeated if it never left", async (t) => {
  const { url, server } = await startProxy(t);
  server.close();
  const request = routes.beginTrace({ thought: "Why?", confidence: 0.9 });
  await assert.rejects(new Client({ url, attempts: 1 }).call(request), /cannot talk to Cairn at .*ECONNREFUSED/);

  let sent = 0;
  const client = new Client({
    url,
    fetch: (address, init) => {
      if (++sent === 2) server.listen(Number(new URL(url).port), "127.0.0.1");
      return fetch(address, init);
    },
  });
  assert.ok((await client.call(request)).trace_id && sent > 1);
});

test("only a request that needs a key to be repeated is given one", async () => {
  const keyed: boolean[] = [];
  const client = new Client({
    fetch: (address, init) => {
      keyed.push(new Headers(init.headers).has("Idempotency-Key"));
      return fetch(address, init);
    },
  });
  await client.store({ text: "Keyed.", workspace: unique() });
  await client.recall({ query: "anything" });
  await client.call(routes.startRun({ agent: "assistant", audience: "member" }));
  assert.deepEqual(keyed, [true, false, false]);
});
