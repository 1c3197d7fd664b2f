import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { Client, NotFoundError, routes, UnauthenticatedError } from "cairn-memory";
import { hang, loseReply, problem, startProxy } from "./proxy.js";
import { all, cairn, hostedAgent, ids, unique } from "./support.js";

const STARTED = "POST /v1/runs 201";
const LISTED = "GET /v1/memories 200";

/** A new application. `sent()` gives its requests since the last call. */
async function application({ url, runSeconds }: { url?: string; runSeconds?: number } = {}) {
  const { id, token } = await hostedAgent();
  const log: string[] = [];
  const app = new Client({
    url,
    token,
    fetch: async (address, init) => {
      const { pathname } = new URL(address);
      if (pathname === "/v1/runs") {
        init.body = JSON.stringify({ ...JSON.parse(String(init.body)), expires_in_seconds: runSeconds });
      }
      const response = await fetch(address, init);
      log.push(`${init.method} ${pathname} ${response.status}`);
      return response;
    },
  });
  return { app, id, token, sent: () => log.splice(0) };
}

test("each subject and member has a memory of their own", async () => {
  const { app } = await application();
  const address = (await cairn.me()).member.email;
  const people = [app.forSubject("ana"), app.forSubject("Ana"), app.forSubject(address), app.forMember(address)];
  const secret = await cairn.store({ text: "I am on call in private.", workspace: unique() });
  for (const person of people) {
    const { id } = await person.store({ text: "I am on call this week.", key: "on-call" });
    assert.deepEqual(ids((await person.recall({ query: "Am I on call this week?" })).items), [id]);
    assert.deepEqual(ids(await all(person.inSpace("runtime").list())), [id]);
    await assert.rejects(person.get(secret.id), NotFoundError);
  }
  assert.equal((await app.forMember(address).me()).member.email, address);
  await assert.rejects(app.store({ text: "For nobody." }), { name: "ForbiddenError", code: "runs_only" });
});

test("clients of one credential share a run, which starts on first use", async () => {
  const { app, token, sent } = await application();
  const clients = [app, app.inSpace("runtime"), app.withToken(token)].map((client) => client.forSubject("ana"));
  assert.deepEqual(sent(), []);
  await Promise.all(clients.map((client) => all(client.list())));
  const run = await app.forSubject("ana").run();
  assert.deepEqual(sent(), [STARTED, LISTED, LISTED, LISTED]);
  assert.ok(!inspect(clients, { showHidden: true, depth: null }).includes(run.token));

  const other = app.withToken((await hostedAgent()).token);
  assert.notEqual((await other.forSubject("ana").run()).agent_id, run.agent_id);
});

test("a run is renewed with a third of it left", async (t) => {
  const { app } = await application({ runSeconds: 3000 });
  let now = performance.now();
  t.mock.method(performance, "now", () => now);
  const { id } = await app.forSubject("ana").run();
  now += 1_990_000;
  assert.equal((await app.forSubject("ana").run()).id, id);
  now += 20_000;
  assert.notEqual((await app.forSubject("ana").run()).id, id);
});

test("a client outlasts its run, and never sends the token that ended", async () => {
  const { app, sent } = await application({ runSeconds: 3 });
  const ana = app.forSubject("ana");
  const { id } = await ana.store({ text: "I like tea." });
  const { token } = await ana.run();
  await sleep(3100);
  await assert.rejects(all(cairn.withToken(token).list()), UnauthenticatedError);
  sent();
  assert.deepEqual(ids(await all(ana.list())), [id]);
  assert.equal(sent()[0], STARTED);
});

test("calls that meet a 401 share one new run", async () => {
  const { app, token, sent } = await application();
  const ana = app.forSubject("ana");
  await ana.store({ text: "I like tea." });
  await new Client({ token }).eraseSubject("ana");
  sent();
  const stored = await Promise.all(["a", "b", "c"].map((text) => ana.store({ text })));
  const each = (status: number) => stored.map(() => `POST /v1/memories ${status}`);
  assert.deepEqual(sent().sort(), [...each(201), ...each(401), STARTED]);
  assert.deepEqual(ids(await all(ana.list())).sort(), ids(stored).sort());
});

test("a second 401, or a revoked credential, reaches the caller", async (t) => {
  const { url, faults } = await startProxy(t);
  const { app, id, sent } = await application({ url });
  const ana = app.forSubject("ana");
  const refuse = problem(401, "unauthenticated");
  await ana.run();
  faults.push(refuse, async (response, forward) => response.writeHead(201).end((await forward()).body), refuse);
  await assert.rejects(all(ana.list()), UnauthenticatedError);
  assert.deepEqual(sent(), [STARTED, "GET /v1/memories 401", STARTED, "GET /v1/memories 401"]);

  await cairn.call(routes.revokeCredential(id));
  await assert.rejects(all(ana.list()), UnauthenticatedError);
  assert.deepEqual(sent(), ["GET /v1/memories 401", "POST /v1/runs 401"]);
});

test("a start is repeated if its reply is lost, and its failure is not kept", async (t) => {
  const { url } = await startProxy(t, problem(500, "broken"), loseReply);
  const ana = (await application({ url })).app.forSubject("ana");
  await assert.rejects(ana.run(), { code: "broken" });
  assert.deepEqual(await all(ana.list()), []);
});

test("one caller's signal does not end the start that another waits for", async (t) => {
  const [caller, reason] = [new AbortController(), new Error("enough")];
  const { url } = await startProxy(t, async (response, forward) => {
    caller.abort(reason);
    response.writeHead(201).end((await forward()).body);
  });
  const { app, sent } = await application({ url });
  const impatient = app.forSubject("ana").store({ text: "Never sent." }, { signal: caller.signal });
  const patient = all(app.forSubject("ana").list());
  await assert.rejects(impatient, (error) => error === reason);
  assert.deepEqual([await patient, sent()], [[], [STARTED, LISTED]]);
});

test("a start that nobody waits for is given up", async (t) => {
  const [caller, events] = [new AbortController(), new EventEmitter()];
  const { url, arrivals } = await startProxy(t, (response, forward) => {
    hang(
      response.on("close", () => events.emit("closed")),
      forward,
    );
    caller.abort();
  });
  const ana = (await application({ url })).app.forSubject("ana");
  const closed = once(events, "closed");
  await assert.rejects(ana.run({ signal: caller.signal }), { name: "AbortError" });
  await assert.rejects(ana.run({ signal: caller.signal }), { name: "AbortError" });
  await Promise.all([ana.run(), closed]);
  assert.equal(arrivals.length, 2);
});

test("the oldest run makes room for the 10,001st", async () => {
  // One real reply serves for all, to spare the server.
  const { app, token } = await application();
  const reply = JSON.stringify(await app.forSubject("ana").run());
  let started = 0;
  const crowded = new Client({ token, fetch: async () => (started++, new Response(reply)) });
  for (let user = 0; user <= 10_000; user++) await crowded.forSubject(`${user}`).run();
  await crowded.forSubject("1").run();
  assert.equal(started, 10_001);
  await crowded.forSubject("0").run();
  assert.equal(started, 10_002);
});

test("subjects are listed, exported and erased", async () => {
  const { app, sent } = await application();
  const odd = "../team/é ?a=%2F#b";
  const texts = ["a", "b", "c"];
  await app.forSubject(odd).storeBatch(texts.map((text) => ({ text })));
  await app.forSubject("ben").run();
  const subjects = await all(app.subjects({}, { pageSize: 1 }));
  assert.deepEqual(subjects.map((one) => one.subject).sort(), [odd, "ben"]);

  const pages = await all(app.exportSubject(odd, { pageSize: 2 }));
  assert.deepEqual(
    pages.map((page) => [page.subject, page.memories.length]),
    [
      [odd, 2],
      [odd, 1],
    ],
  );

  const receipt = await app.eraseSubject(odd);
  assert.deepEqual([receipt.kind, receipt.target], ["subject", subjects.find((one) => one.subject === odd)?.id]);
  await assert.rejects(all(app.exportSubject(odd)), NotFoundError);
  sent();
  assert.deepEqual([await all(app.forSubject(odd).list()), sent()], [[], [STARTED, LISTED]]);
});

test("a missing or bad name is explained", async () => {
  const { app, sent } = await application();
  assert.throws(() => app.forSubject(""), /subject's id must/);
  // @ts-expect-error: no id
  assert.throws(() => app.forSubject(undefined), /subject's id must/);
  assert.throws(() => app.forMember(""), /needs an address/);
  await assert.rejects(app.run(), /only a client from forSubject or forMember/);
  await assert.rejects(app.eraseSubject(""), /cannot be an id/);
  assert.deepEqual(sent(), []);
  await assert.rejects(app.forSubject("two\nlines").run(), { name: "InvalidRequestError", field: "subject" });
  await assert.rejects(app.forMember("nobody@example.com").getByKey("on-call"), /no such member/);
});
