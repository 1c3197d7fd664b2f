// Keeps the runs in which clients act for people, and says when one must be started.

import type { IssuedCredential } from "./generated/types.js";

/** A short-lived credential for one person. An MCP client takes its `token` to `mcp_url`. */
export type Run = IssuedCredential & { mcp_url: string };

export type Whom = { member: string } | { subject: string };

type Start = (signal: AbortSignal) => Promise<Run>;

const MOST_KEPT = 10_000;
/** So that whoever is handed a run's token has time to use it. */
const USED_FOR = 2 / 3;

/** One run, from the moment that it is asked for. */
class SharedRun {
  run: Run | undefined;
  #usableUntil = Infinity;
  #waiting = 0;
  readonly #starting = new AbortController();
  readonly #started: Promise<Run>;

  constructor(start: Start) {
    // The server's clock gives only the length, since this machine's may differ from it.
    const asked = performance.now();
    this.#started = start(this.#starting.signal).then(
      (run) => {
        this.#usableUntil = asked + (Date.parse(run.expires_at) - Date.parse(run.created_at)) * USED_FOR;
        return (this.run = run);
      },
      (error: unknown) => {
        this.#usableUntil = -Infinity;
        throw error;
      },
    );
  }

  get usable(): boolean {
    return !this.#starting.signal.aborted && performance.now() < this.#usableUntil;
  }

  /** A signal ends only its own caller's wait. The start is given up when nobody is left waiting. */
  async wait(signal: AbortSignal | undefined): Promise<Run> {
    if (this.run) return this.run;
    this.#waiting++;
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        reject(signal?.reason);
        if (--this.#waiting === 0) this.#starting.abort();
      };
      signal?.addEventListener("abort", leave);
      this.#started.then(resolve, reject).finally(() => signal?.removeEventListener("abort", leave));
    });
  }
}

export class Runs {
  /** Oldest first. */
  readonly #kept = new Map<string, SharedRun>();

  async current(token: string, whom: Whom, start: Start, signal: AbortSignal | undefined): Promise<Run> {
    signal?.throwIfAborted();
    const key = keyOf(token, whom);
    let shared = this.#kept.get(key);
    if (!shared?.usable) {
      this.#kept.delete(key);
      this.#makeRoom();
      shared = new SharedRun(start);
      this.#kept.set(key, shared);
    }
    return shared.wait(signal);
  }

  /** With `refused`, a run that another caller has already put in its place stays. */
  drop(token: string, whom: Whom, refused?: Run): void {
    const key = keyOf(token, whom);
    if (!refused || this.#kept.get(key)?.run === refused) this.#kept.delete(key);
  }

  #makeRoom(): void {
    for (const [key, oldest] of this.#kept) {
      if (oldest.usable && this.#kept.size < MOST_KEPT) return;
      this.#kept.delete(key);
    }
  }
}

function keyOf(token: string, whom: Whom): string {
  return JSON.stringify([token, whom]);
}
