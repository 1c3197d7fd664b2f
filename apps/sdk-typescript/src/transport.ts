import type { ApiRequest, Page } from "./request.js";
import { send } from "./send.js";
import { type ClientOptions, type Settings, settingsFrom } from "./settings.js";
import { decode, encodeBody, encodeQuery, headerWord } from "./wire.js";

export interface CallOptions {
  /** Ends the call and its retries, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface WriteOptions extends CallOptions {
  /** Default: a random one, which covers this call's retries. */
  idempotencyKey?: string;
}

export interface PageOptions extends CallOptions {
  /** Items in one request. Default: 100. */
  pageSize?: number;
}

export const PAGE_SIZE = 100;

export class Transport {
  readonly #settings: Settings;
  #space: string | undefined;

  constructor(options: ClientOptions = {}) {
    this.#settings = settingsFrom(options);
  }

  /** The same server, with another credential. */
  withToken(token: string): this {
    // A missing token must not fall back on CAIRN_TOKEN, which may be somebody else's.
    return this.#copy({ ...this.#settings, token: token ?? "" }, this.#space);
  }

  /** The same caller in `private`, `runtime` or `runtime:<agent name>`. */
  inSpace(space: string): this {
    if (!space) throw new TypeError("a space needs a name");
    return this.#copy(this.#settings, space);
  }

  /** Sends a request, as in `call(routes.getEntity("Ana"))`. */
  async call<Reply>(request: ApiRequest<Reply>, { idempotencyKey, signal }: WriteOptions = {}): Promise<Reply> {
    const { method, path, query, body } = request;
    const space = request.takesSpace && !query?.domain ? this.#space : undefined;
    const headers: Record<string, string> = { Authorization: `Bearer ${this.#settings.token}` };
    if (request.takesKey) {
      headers["Idempotency-Key"] = headerWord(idempotencyKey ?? crypto.randomUUID(), "an idempotency key");
    } else if (idempotencyKey !== undefined) {
      throw new TypeError(`${method} ${path} takes no idempotency key`);
    }
    const encoded = body === undefined ? undefined : encodeBody(body);
    if (encoded) headers["Content-Type"] = encoded.type;
    const answer = await send(this.#settings, {
      url: this.#settings.url + path + encodeQuery({ space, ...query }),
      init: { method, headers, body: encoded?.content },
      repeatable: request.repeatable ?? false,
      signal,
    });
    return decode(answer, request.givesText ?? false, this.#settings.url) as Reply;
  }

  /**
   * The items of a paged route: all of them, or as many as the request's `limit`. A page is fetched when its first
   * item is wanted.
   */
  async *paginate<Item>(
    request: ApiRequest<Page<Item>>,
    { pageSize = PAGE_SIZE, signal }: PageOptions = {},
  ): AsyncGenerator<Item, void> {
    const query = { ...request.query };
    let left = Number(query.limit ?? Infinity);
    while (left !== 0) {
      query.limit = Math.min(pageSize, left);
      const page = await this.call({ ...request, query }, { signal });
      yield* page.items;
      if (!page.next_cursor) return;
      query.cursor = page.next_cursor;
      left -= page.items.length;
    }
  }

  #copy(settings: Settings, space: string | undefined): this {
    const other = new (this.constructor as new (options: ClientOptions) => this)(settings);
    other.#space = space;
    return other;
  }
}
