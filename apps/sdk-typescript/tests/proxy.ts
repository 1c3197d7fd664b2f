// Stands between a client and the real server, and spoils the replies that a test names.

import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { Client } from "cairn-memory";
import { CAIRN_URL } from "./support.js";

export type Fault = (response: ServerResponse, forward: () => Promise<{ status: number; body: Buffer }>) => unknown;

const relay: Fault = async (response, forward) => {
  const { status, body } = await forward();
  response.writeHead(status).end(body);
};

export const loseReply: Fault = async (response, forward) => {
  await forward();
  response.destroy();
};

export const cutReply: Fault = async (response, forward) => {
  const { status, body } = await forward();
  response.writeHead(status, { "Content-Length": body.length }).write(body.subarray(0, 10), () => response.destroy());
};

export const badGateway: Fault = async (response, forward) => {
  await forward();
  response.writeHead(502).end("<html>Bad gateway</html>");
};

export const hang: Fault = () => {};

export function problem(status: number, code: string, retryAfter: number | string = 0): Fault {
  const body = JSON.stringify({ type: "about:blank", title: "", status, code, detail: "no" });
  return (response) => response.writeHead(status, { "Retry-After": retryAfter }).end(body);
}

async function forward(incoming: IncomingMessage) {
  const headers = { ...incoming.headers, host: new URL(CAIRN_URL).host };
  const outgoing = incoming.pipe(request(new URL(incoming.url ?? "", CAIRN_URL), { method: incoming.method, headers }));
  const [reply] = (await once(outgoing, "response")) as [IncomingMessage];
  return { status: reply.statusCode ?? 502, body: await buffer(reply) };
}

/** `arrivals` has the time of each request, and `client` goes through the proxy. */
export async function startProxy(test: TestContext, ...faults: Fault[]) {
  const arrivals: number[] = [];
  const server = createServer((incoming, response) => {
    arrivals.push(performance.now());
    (faults.shift() ?? relay)(response, () => forward(incoming));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, server, client: new Client({ url }), arrivals, faults };
}
