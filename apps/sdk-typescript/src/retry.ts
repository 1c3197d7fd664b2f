// Decides whether a request is sent again, and when.

import type { Answer } from "./wire.js";

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;

const NEVER_SENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];
/** Any of these may come after the commit. A 429 never does. */
const IN_DOUBT = [502, 503, 504];

/** Milliseconds until the next attempt, or undefined if there must be none. */
export function waitAfter(outcome: Answer | Error, attempt: number, repeatable: boolean): number | undefined {
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** (attempt - 1), LONGEST_WAIT_MS) * (0.5 + Math.random() / 2);
  if (outcome instanceof Error) {
    const code = (outcome.cause as { code?: string } | undefined)?.code ?? "";
    return repeatable || NEVER_SENT.includes(code) ? backoff : undefined;
  }
  if (outcome.status === 429 || (repeatable && IN_DOUBT.includes(outcome.status))) {
    const asked = (outcome.retryAfter ?? 0) * 1000;
    return asked <= LONGEST_WAIT_MS ? Math.max(asked, backoff) : undefined;
  }
  return undefined;
}

/** Ends early if the signal aborts. */
export function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener("abort", end);
  });
}
