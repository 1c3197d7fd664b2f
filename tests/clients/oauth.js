// Signs the official TypeScript clients in, given only the MCP URL: node oauth.js URL EMAIL PASSWORD
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { consent } from "./browser.js";

const v1 = { Client, StreamableHTTPClientTransport, UnauthorizedError };
const [url, email, password] = process.argv.slice(2);
const credentials = { organization: url.split("/").at(-1), email, password };
const redirectUrl = "http://127.0.0.1/callback";

const providerOver = (kept) => ({
  redirectUrl,
  clientMetadata: {
    client_name: "cairn-tests",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  },
  state: () => (kept.state = randomUUID()),
  clientInformation: () => kept.client,
  saveClientInformation: (client) => (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => (kept.discovery = discovery),
  redirectToAuthorization: (authorizationUrl) => (kept.authorizationUrl = authorizationUrl),
  invalidateCredentials: (scope) => delete kept[scope],
});

async function signInUseAndRevoke(sdk, revision, options) {
  const kept = {};
  const authProvider = providerOver(kept);
  const newTransport = () => new sdk.StreamableHTTPClientTransport(new URL(url), { authProvider });
  const newClient = () => new sdk.Client({ name: "cairn-tests", version: "0" }, options);

  const refused = newTransport();
  await assert.rejects(newClient().connect(refused), sdk.UnauthorizedError);
  const metadata = kept.discovery.authorizationServerMetadata;
  assert.equal(kept.authorizationUrl.searchParams.get("code_challenge_method"), "S256");
  assert.equal(kept.authorizationUrl.searchParams.get("resource"), url);

  const callback = await consent(kept.authorizationUrl, credentials);
  const answer = callback.searchParams;
  assert.equal(callback.origin + callback.pathname, redirectUrl);
  assert.equal(answer.get("state"), kept.state);
  assert.equal(answer.get("iss"), metadata.issuer);
  await refused.finishAuth(sdk === v1 ? answer.get("code") : answer);

  const [client, transport] = [newClient(), newTransport()];
  await client.connect(transport);
  assert.equal(transport.protocolVersion, revision);
  assert.match(client.getInstructions(), /recall/);
  await client.listTools();
  async function call(name, args) {
    const result = await client.callTool({ name, arguments: args });
    assert.ok(!result.isError, `${name}: ${result.content[0]?.text}`);
    return result.structuredContent;
  }

  const text = `The gateway speaks revision ${revision}.`;
  const { id } = await call("remember", { text });
  assert.equal((await call("recall", { query: text })).items[0].id, id);

  const first = kept.tokens;
  kept.tokens = { ...first, access_token: "spoiled" };
  assert.equal((await call("get_memory", { id })).text, text);
  assert.notEqual(kept.tokens.access_token, first.access_token);
  assert.notEqual(kept.tokens.refresh_token, first.refresh_token);
  await call("forget", { id });

  // The client is refused its access token, then its refresh token, and asks for consent again.
  const body = new URLSearchParams({ token: kept.tokens.refresh_token, client_id: kept.client.client_id });
  assert.equal((await fetch(metadata.revocation_endpoint, { method: "POST", body })).status, 200);
  await assert.rejects(call("recall", { query: text }), sdk.UnauthorizedError);
  assert.equal(kept.tokens, undefined);
  await client.close();
}

await signInUseAndRevoke(v2, "2026-07-28", { versionNegotiation: { mode: "auto" } });
await signInUseAndRevoke(v1, "2025-11-25");
console.log("ok");
