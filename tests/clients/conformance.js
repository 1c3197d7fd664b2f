// Runs the official conformance scenarios that need no fixtures: node conformance.js URL TOKEN [EMAIL PASSWORD]
// With an email and a password, it also runs the authorization code grant.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { consent } from "./browser.js";

const SCENARIOS = {
  "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
  "2026-07-28": [
    "server-stateless",
    "tools-list",
    "dns-rebinding-protection",
    "caching",
    "http-header-validation",
    "server-sse-multiple-streams",
    "input-required-result-unsupported-methods",
  ],
};

const [url, token, email, password] = process.argv.slice(2);
const suite = fileURLToPath(import.meta.resolve("@modelcontextprotocol/conformance/dist/index.js"));
const baseline = fileURLToPath(import.meta.resolve("./conformance.yaml"));

async function run(command, options, onLine) {
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  const preload = `--import=${import.meta.resolve("./node20.js")}`;
  const child = spawn(process.execPath, [preload, suite, command, ...flags], { cwd: homedir(), timeout: 120_000 });
  const closed = once(child, "close");
  let output = "";
  child.stderr.on("data", (text) => (output += text));
  try {
    for await (const line of createInterface(child.stdout)) {
      output += `${line}\n`;
      await onLine?.(line);
    }
    assert.equal((await closed)[0], 0, output);
    return output;
  } finally {
    child.kill();
  }
}

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}

// The suite cannot send a token. Host and Origin pass as they are, but the proxy's origin stands for Cairn's.
const proxy = await listen((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
  if (headers.origin === proxyOrigin) headers.origin = new URL(url).origin;
  const upstream = request(url, { method: incoming.method, headers }, (reply) => {
    reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
  });
  incoming.pipe(upstream).on("error", () => outgoing.destroy());
});
const proxyOrigin = `http://127.0.0.1:${proxy.address().port}`;

for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    const options = { url: `${proxyOrigin}/mcp`, scenario, "spec-version": revision, "expected-failures": baseline };
    assert.match(await run("server", options), /Passed: [1-9]/);
  }
}
proxy.close();

// An organization's MCP URL is also its issuer.
assert.match(await run("authorization", { url, scenario: "authorization-server-metadata-endpoint" }), /Passed: [1-9]/);

if (password) {
  const spare = await listen();
  const { port } = spare.address();
  spare.close();
  const endpoints = url.replace("/mcp/", "/oauth/");
  const registered = await fetch(`${endpoints}/register`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ client_name: "cairn-tests", redirect_uris: [`http://127.0.0.1:${port}/callback`] }),
  });
  const options = { url, resource: url, port, "client-id": (await registered.json()).client_id };
  const output = await run("authorization", options, async (line) => {
    if (!line.startsWith(`${endpoints}/authorize?`)) return;
    await fetch(await consent(new URL(line), { organization: url.split("/").at(-1), email, password }));
  });
  assert.match(output, /authorization-code-grant: 1 passed/);
}
console.log("ok");
