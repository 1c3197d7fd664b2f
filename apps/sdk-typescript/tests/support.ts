import { randomUUID } from "node:crypto";
import { Client, routes } from "cairn-memory";

export const { CAIRN_URL = "", CAIRN_TOKEN = "", CAIRN_AGENT_TOKEN = "" } = process.env;
export const cairn = new Client();
export const agent = cairn.withToken(CAIRN_AGENT_TOKEN);

/** A workspace, slug or key that no other test has. */
export const unique = () => `t${randomUUID().slice(-12)}`;

export const ids = (items: { id: string }[]) => items.map((item) => item.id);

export async function all<Item>(items: AsyncIterable<Item>) {
  const found: Item[] = [];
  for await (const item of items) found.push(item);
  return found;
}

/** The credential of a new hosted agent. */
export async function hostedAgent() {
  const { id } = await cairn.call(routes.registerAgent({ name: unique(), hosted: true }));
  return cairn.call(routes.issueAgentCredential(id, {}));
}
