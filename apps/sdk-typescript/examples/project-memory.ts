// Per-project memory for a coding tool. Set CAIRN_URL, and CAIRN_TOKEN to the tool's agent token.

import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { Client, type Message } from "cairn-memory";

const USAGE = `In a Git repository, run one of:
  start            what the tool should know as a session begins
  ask QUESTION     what it knows about something
  remember TEXT    keep a decision, for the user to review
  finish FILE      have facts extracted from a transcript: {"id": …, "messages": [{"role": …, "text": …}]}`;

/** The remote's host and path. Clones share it, and it is the name that Cairn's own hooks use. */
function workspaceHere(): string {
  const remote = spawnSync("git", ["config", "remote.origin.url"], { encoding: "utf8" }).stdout?.trim() ?? "";
  const address = remote.includes("://") ? remote : `ssh://${remote.replace(":", "/")}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.hostname) throw new Error("this folder has no Git remote called origin");
  return `${url.hostname}${url.pathname}`.replace(/(\.git)?\/*$/, "").toLowerCase();
}

async function start(cairn: Client, workspace: string): Promise<string> {
  // A tool should start without its memory rather than wait for it.
  const signal = AbortSignal.timeout(10_000);
  const { context, awaiting_review } = await cairn.bootstrap({ workspace, token_budget: 1000 }, { signal });
  return `${context}\n${awaiting_review} awaiting review.`.trim();
}

async function ask(cairn: Client, workspace: string, query: string): Promise<string> {
  const recall = await cairn.recall({ query, workspace, token_budget: 600 });
  return recall.nothing_relevant ? "Nothing is known about that." : recall.context;
}

async function remember(cairn: Client, workspace: string, text: string): Promise<string> {
  const { similar } = await cairn.store({ text, workspace, kind: "decision" }, { similar: true });
  return [`Kept for ${workspace}.`, ...(similar ?? []).map((earlier) => `Close to: ${earlier.text}`)].join("\n");
}

async function finish(cairn: Client, workspace: string, file: string): Promise<string> {
  const { id, messages } = JSON.parse(await readFile(file, "utf8")) as { id: string; messages: Message[] };
  // Under the session's id, sending it again changes nothing.
  const source = await cairn.submitConversation({ messages, workspace, external_id: id });
  return `Submitted as ${source.id}.`;
}

const commands = new Map(Object.entries({ start, ask, remember, finish }));
const [name = "", ...words] = process.argv.slice(2);
try {
  const command = commands.get(name);
  if (!command) throw new Error(USAGE);
  console.log(await command(new Client(), workspaceHere(), words.join(" ")));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
