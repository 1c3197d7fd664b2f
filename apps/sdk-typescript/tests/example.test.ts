import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { routes } from "cairn-memory";
import { all, cairn, CAIRN_AGENT_TOKEN, unique } from "./support.js";

const EXAMPLE = fileURLToPath(new URL("../examples/project-memory.js", import.meta.url));

/** A repository that only names its remote, and a way to run the example in it. */
function project(t: TestContext, remote: string) {
  const cwd = mkdtempSync(join(tmpdir(), "cairn-project-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  const env = { ...process.env, CAIRN_TOKEN: CAIRN_AGENT_TOKEN };
  const options = { cwd, env, encoding: "utf8", stdio: "pipe", timeout: 120_000 } as const;
  execFileSync("git", ["init"], options);
  execFileSync("git", ["config", "remote.origin.url", remote], options);
  return { cwd, run: (...words: string[]) => execFileSync(process.execPath, [EXAMPLE, ...words], options) };
}

test("a coding tool's memory follows the project", async (t) => {
  const name = unique();
  const workspace = `example.com/acme/${name}`;
  const clone = project(t, `git@example.com:Acme/${name}.git`);
  const otherClone = project(t, `https://ana@example.com/acme/${name}`);
  const otherProject = project(t, `https://example.com/acme/${unique()}`);

  const decision = `Migrations of ${name} run before the deploy.`;
  assert.ok(clone.run("remember", decision).includes(workspace));
  assert.ok(otherClone.run("ask", `When do migrations of ${name} run?`).includes(decision));
  assert.ok(!otherProject.run("ask", `When do migrations of ${name} run?`).includes(decision));

  assert.ok(!otherClone.run("start").includes(decision));
  await cairn.review((await all(cairn.list({ workspace }))).map(({ id }) => ({ id, decision: "approve" })));
  assert.ok(otherClone.run("start").includes(decision));

  const messages = [{ role: "user", text: "We decided to use pnpm instead of npm." }];
  writeFileSync(join(clone.cwd, "session.json"), JSON.stringify({ id: name, messages }));
  const submitted = clone.run("finish", "session.json");
  assert.equal(clone.run("finish", "session.json"), submitted);
  const source = (await all(cairn.paginate(routes.listSources()))).find(({ id }) => submitted.includes(id));
  assert.equal(source?.workspace, workspace);

  assert.throws(() => project(t, "").run("start"), /no Git remote/);
});
