import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { inspect } from "node:util";
import * as sdk from "cairn-memory";
import { Client, routes } from "cairn-memory";
import { startProxy } from "./proxy.js";
import { agent, cairn, CAIRN_TOKEN as token, CAIRN_URL as url, unique } from "./support.js";

test("an error carries its problem document", async () => {
  const error = await cairn.storeBatch([{ text: "Fine." }, { text: "" }]).catch((error: unknown) => error);
  assert.ok(error instanceof sdk.InvalidRequestError && error instanceof sdk.CairnError);
  assert.deepEqual([error.status, error.code, error.field], [422, "invalid_field", "items[1].text"]);
  assert.equal(error.message, `${error.detail} (invalid_field, request ${error.problem.request_id})`);
});

test("each refusal has its class", async () => {
  const { id } = await cairn.store({ text: "First.", workspace: unique() });
  await cairn.update(id, { text: "Second." });
  await assert.rejects(cairn.update(id, { text: "Third.", revision: 1 }), sdk.ConflictError);
  await assert.rejects(agent.review([{ id, decision: "approve" }]), sdk.ForbiddenError);
  await assert.rejects(cairn.get(randomUUID()), sdk.NotFoundError);
  await assert.rejects(cairn.withToken("unknown").me(), sdk.UnauthenticatedError);
});

test("what the types refuse, the server names", async () => {
  // @ts-expect-error: an unknown field
  await assert.rejects(cairn.store({ text: "x", txet: "y" }), /InvalidRequestError.*txet/);
  // @ts-expect-error: a field of the wrong type
  await assert.rejects(cairn.recall({ query: "x", limit: "five" }), { field: "limit" });
  // @ts-expect-error: a missing field
  await assert.rejects(cairn.call(routes.beginTrace({ confidence: 1 })), { field: "thought" });
});

test("a reply that is not Cairn's says so", async (t) => {
  for (const [status, body] of Object.entries({ 200: "<html>", 404: '{"error": 1}', 400: "[]", 307: "" })) {
    const { client, arrivals } = await startProxy(t, (response) =>
      response.writeHead(Number(status), { Location: "/v1/me" }).end(body),
    );
    await assert.rejects(client.me(), new RegExp(`TransportError.*not Cairn's \\(status ${status}\\)`));
    assert.equal(arrivals.length, 1);
  }
});

test("bad arguments send nothing", async (t) => {
  const { client, arrivals } = await startProxy(t);
  await assert.rejects(client.forget(""), /cannot be an id/);
  await assert.rejects(client.forget(".."), /cannot be an id/);
  // @ts-expect-error: no id
  await assert.rejects(client.forget(undefined), /cannot be an id/);
  await assert.rejects(client.store({ text: "x", confidence: NaN }), /confidence is NaN/);
  await assert.rejects(client.store({ text: "x" }, { idempotencyKey: "" }), /idempotency key must/);
  await assert.rejects(client.store({ text: "x" }, { idempotencyKey: "a\nb" }), /idempotency key must/);
  await assert.rejects(client.call(routes.getMe(), { idempotencyKey: "k" }), /takes no idempotency key/);
  // @ts-expect-error: no token
  assert.throws(() => client.withToken(undefined), /no token/);
  assert.throws(() => client.inSpace(""), /needs a name/);
  assert.deepEqual(arrivals, []);
});

test("bad settings are explained without the token", async () => {
  const client = new Client({ url: `${url}/`, token: `${token}\n` });
  assert.ok((await client.me()).member && !inspect(client, { showHidden: true }).includes(token));
  const mistakes: [sdk.ClientOptions, string][] = [
    [{ url: token, token: url }, "http or https"],
    [{ url: `${url}?token=${token}` }, "cannot hold"],
    [{ token: `Bearer ${token}` }, "without spaces"],
    [{ token: "" }, "set CAIRN_TOKEN"],
    [{ attempts: 0 }, "attempts"],
    [{ timeoutMs: NaN }, "timeoutMs"],
    [url as sdk.ClientOptions, "takes options"],
  ];
  for (const [options, message] of mistakes) {
    assert.throws(
      () => new Client(options),
      (error) => error instanceof TypeError && error.message.includes(message) && !error.message.includes(token),
    );
  }
});
