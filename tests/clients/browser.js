// Does what a person does on Cairn's consent page.
import assert from "node:assert/strict";

// Signs in, allows the request, and returns where the browser is sent.
export async function consent(url, credentials) {
  const page = await fetch(url);
  assert.equal(page.status, 200);
  assert.match(page.headers.get("content-type"), /^text\/html/);

  const headers = { "Content-Type": "application/json", Origin: url.origin };
  async function post(path, body) {
    const response = await fetch(new URL(path, url), { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) assert.fail(`${path}: ${response.status} ${await response.text()}`);
    return response;
  }

  const session = await post("/v1/session", credentials);
  headers.Cookie = session.headers.getSetCookie().map((line) => line.split(";")[0]).join("; ");
  headers["X-CSRF-Token"] = (await session.json()).csrf_token;
  const offer = await (await post("/v1/consents/inspect", { url })).json();
  assert.equal(offer.client_name, "cairn-tests");
  const redirect = await (await post("/v1/consents", { url, approve: true })).json();
  return new URL(redirect.url);
}
