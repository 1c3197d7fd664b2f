// Turns values into a request's parts, and a response into a value or an error.

import { errorFor, TransportError } from "./errors.js";
import type { Problem } from "./generated/types.js";

/** A response that has been read to its end. */
export interface Answer {
  status: number;
  /** In seconds. */
  retryAfter: number | undefined;
  text: string;
}

export function headerWord(value: string, what: string): string {
  if (!/^[!-~]+$/.test(value)) throw new TypeError(`${what} must be printable ASCII, without spaces`);
  return value;
}

export function encodeQuery(query: object): string {
  const pairs = Object.entries(query)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]) => [name, typeof value === "string" ? value : toJson(value)]);
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export function encodeBody(body: unknown): { content: BodyInit; type: string } {
  // A copy, so that every attempt sends the same bytes.
  if (body instanceof Uint8Array) return { content: new Uint8Array(body), type: "application/octet-stream" };
  return { content: toJson(body), type: "application/json" };
}

function toJson(whole: unknown): string {
  return JSON.stringify(whole, (name, value: unknown) => {
    // It would be written as null, which asks for the default.
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw new TypeError(`${name || "a parameter"} is ${value}, which JSON cannot hold`);
    }
    return value;
  });
}

export async function read(response: Response): Promise<Answer> {
  return { status: response.status, retryAfter: retryAfter(response), text: await response.text() };
}

/** Cairn sends a number, and a proxy may send a date. */
function retryAfter(response: Response): number | undefined {
  const value = response.headers.get("Retry-After") ?? "";
  if (/^\d+$/.test(value)) return Number(value);
  const seconds = (Date.parse(value) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}

export function decode({ status, retryAfter, text }: Answer, asText: boolean, server: string): unknown {
  const succeeded = status >= 200 && status < 300;
  if (status === 204) return undefined;
  if (succeeded && asText) return text;
  const value = parse(text);
  if (succeeded && value !== undefined) return value;
  if (isProblem(value)) throw new (errorFor(status))(value, retryAfter);
  // The body is left out: a proxy's error page may quote the request's headers.
  throw new TransportError(`the reply from ${server} is not Cairn's (status ${status})`);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isProblem(value: unknown): value is Problem {
  return typeof value === "object" && value !== null && ["status", "code", "detail"].every((key) => key in value);
}
