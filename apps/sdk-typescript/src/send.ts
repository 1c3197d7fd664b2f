// Sends one request until it is answered, or must not be sent again.

import { TransportError } from "./errors.js";
import { pause, waitAfter } from "./retry.js";
import type { Settings } from "./settings.js";
import { type Answer, read } from "./wire.js";

interface Outgoing {
  url: string;
  init: RequestInit;
  repeatable: boolean;
  signal: AbortSignal | undefined;
}

export async function send(settings: Settings, request: Outgoing): Promise<Answer> {
  const { repeatable, signal } = request;
  for (let attempt = 1; ; attempt++) {
    signal?.throwIfAborted();
    const outcome = await sendOnce(settings, request);
    signal?.throwIfAborted();
    const wait = waitAfter(outcome, attempt, repeatable);
    if (wait !== undefined && attempt < settings.attempts) {
      await pause(wait, signal);
    } else if (outcome instanceof Error) {
      // Node's fetch says only "fetch failed", and keeps the reason in its cause.
      const reason = (outcome.cause instanceof Error && outcome.cause.message) || outcome.message;
      throw new TransportError(`cannot talk to Cairn at ${settings.url}: ${reason}`, { cause: outcome });
    } else {
      return outcome;
    }
  }
}

async function sendOnce({ fetch, timeoutMs }: Settings, { url, init, signal }: Outgoing): Promise<Answer | Error> {
  // Node 20 can collect an `AbortSignal.timeout` that only `AbortSignal.any` holds, and it then never fires.
  const attempt = new AbortController();
  const cancel = (): void => attempt.abort();
  const timer = setTimeout(() => attempt.abort(new Error(`no answer in ${timeoutMs} ms`)), timeoutMs);
  signal?.addEventListener("abort", cancel);
  try {
    return await read(await fetch(url, { ...init, redirect: "manual", signal: attempt.signal }));
  } catch (error) {
    return error instanceof Error ? error : new Error(String(error));
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
}
