import { NotFoundError } from "./errors.js";
import { startRun } from "./generated/routes.js";
import type { ApiRequest, Page } from "./request.js";
import { type Run, Runs, type Whom } from "./runs.js";
import { send } from "./send.js";
import { type ClientOptions, type Settings, settingsFrom } from "./settings.js";
import { type Answer, decode, encodeBody, encodeQuery, headerWord } from "./wire.js";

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
  #runs = new Runs();
  #space: string | undefined;
  #whom: Whom | undefined;

  constructor(options: ClientOptions = {}) {
    this.#settings = settingsFrom(options);
  }

  /** The same server, with another credential. */
  withToken(token: string): this {
    // A missing token must not fall back on CAIRN_TOKEN, which may be somebody else's.
    return this.#copy({ ...this.#settings, token: token ?? "" }, this.#space, undefined);
  }

  /** The same caller in `private`, `runtime` or `runtime:<agent name>`. */
  inSpace(space: string): this {
    if (!space) throw new TypeError("a space needs a name");
    return this.#copy(this.#settings, space, this.#whom);
  }

  /** With a hosted agent's credential: a client for someone who is no member, by the application's own id for them. */
  forSubject(id: string): this {
    if (typeof id !== "string" || !id) throw new TypeError("a subject's id must be a string that is not empty");
    return this.#copy(this.#settings, this.#space, { subject: id });
  }

  /** With a hosted agent's credential: a client for the member who has this address. */
  forMember(address: string): this {
    if (typeof address !== "string" || !address) throw new TypeError("a member needs an address");
    return this.#copy(this.#settings, this.#space, { member: address });
  }

  /** The run that this client acts in, with at least a third of its time left. An MCP client takes its token. */
  async run({ signal }: CallOptions = {}): Promise<Run> {
    if (!this.#whom) throw new TypeError("only a client from forSubject or forMember has a run");
    return { ...(await this.#runFor(this.#whom, signal)) };
  }

  /** Sends a request, as in `call(routes.getEntity("Ana"))`. */
  async call<Reply>(request: ApiRequest<Reply>, options?: WriteOptions): Promise<Reply> {
    return decode(await this.#answer(request, options), request.givesText ?? false, this.#settings.url) as Reply;
  }

  /** @internal Null if the route finds nothing. A run that finds no member is still an error. */
  protected async find<Reply>(request: ApiRequest<Reply>, options?: CallOptions): Promise<Reply | null> {
    const answer = await this.#answer(request, options);
    try {
      return decode(answer, false, this.#settings.url) as Reply;
    } catch (error) {
      if (error instanceof NotFoundError) return null;
      throw error;
    }
  }

  async #answer(request: ApiRequest<unknown>, { idempotencyKey, signal }: WriteOptions = {}): Promise<Answer> {
    const { method, path, query, body, repeat = "never" } = request;
    const space = request.takesSpace && !query?.domain ? this.#space : undefined;
    const headers: Record<string, string> = {};
    const key = idempotencyKey ?? (repeat === "with-key" ? crypto.randomUUID() : undefined);
    if (key !== undefined) {
      if (!request.takesKey) throw new TypeError(`${method} ${path} takes no idempotency key`);
      headers["Idempotency-Key"] = headerWord(key, "an idempotency key");
    }
    const encoded = body === undefined ? undefined : encodeBody(body);
    if (encoded) headers["Content-Type"] = encoded.type;
    const url = this.#settings.url + path + encodeQuery({ space, ...query });
    const sendWith = (token: string): Promise<Answer> =>
      send(this.#settings, {
        url,
        init: { method, headers: { ...headers, Authorization: `Bearer ${token}` }, body: encoded?.content },
        repeatable: repeat !== "never",
        signal,
      });
    return this.#authorized(sendWith, signal);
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

  /** @internal */
  protected dropRun(whom: Whom): void {
    this.#runs.drop(this.#settings.token, whom);
  }

  #runFor(whom: Whom, signal: AbortSignal | undefined): Promise<Run> {
    const start = async (signal: AbortSignal): Promise<Run> =>
      (await this.#copy(this.#settings, undefined, undefined).call(startRun(whom), { signal })) as Run;
    return this.#runs.current(this.#settings.token, whom, start, signal);
  }

  /** Sends with the caller's own token, or else with that of its run. */
  async #authorized(sendWith: (token: string) => Promise<Answer>, signal: AbortSignal | undefined): Promise<Answer> {
    if (!this.#whom) return sendWith(this.#settings.token);
    const run = await this.#runFor(this.#whom, signal);
    const answer = await sendWith(run.token);
    if (answer.status !== 401) return answer;
    this.#runs.drop(this.#settings.token, this.#whom, run);
    return sendWith((await this.#runFor(this.#whom, signal)).token);
  }

  #copy(settings: Settings, space: string | undefined, whom: Whom | undefined): this {
    const other = new (this.constructor as new (options: ClientOptions) => this)(settings);
    other.#runs = this.#runs;
    other.#space = space;
    other.#whom = whom;
    return other;
  }
}
