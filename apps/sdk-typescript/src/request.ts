/** A whole list. */
export interface Items<Item> {
  items: Item[];
}

/** Part of a list. `next_cursor` leads to the rest, if there is any. */
export interface Page<Item> extends Items<Item> {
  next_cursor?: string | null;
}

declare const reply: unique symbol;

/** What a function of `routes` gives, for a client to send. It knows the type of its reply. */
export interface ApiRequest<Reply> {
  readonly method: string;
  readonly path: string;
  /** Carries the type, and does not exist at run time. */
  readonly [reply]?: Reply;
  /** @internal */
  readonly query?: Readonly<Record<string, unknown>>;
  /** @internal */
  readonly body?: unknown;
  /** @internal */
  readonly takesSpace?: boolean;
  /** @internal */
  readonly takesKey?: boolean;
  /** @internal */
  readonly givesText?: boolean;
  /** @internal */
  readonly repeat?: "always" | "with-key" | "never";
}

/** A value as one part of a path, whatever it holds. */
export function segment(value: string | number): string {
  // However those three are written, they lead to another route.
  if (!["string", "number"].includes(typeof value) || ["", ".", ".."].includes(String(value))) {
    throw new TypeError(`${JSON.stringify(value)} cannot be an id or a name in a path`);
  }
  return encodeURIComponent(value);
}
