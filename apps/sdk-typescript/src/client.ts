import * as routes from "./generated/routes.js";
import type * as types from "./generated/types.js";
import { withoutAttachments } from "./messages.js";
import type { ApiRequest } from "./request.js";
import { type CallOptions, PAGE_SIZE, type PageOptions, Transport, type WriteOptions } from "./transport.js";

/**
 * Speaks to one Cairn server for one credential. The everyday routes have methods, and `call` and `paginate` reach the
 * rest.
 */
export class Client extends Transport {
  /** The organization, member and agent that the token stands for. */
  async me(options?: CallOptions): Promise<types.Me> {
    return this.call(routes.getMe(), options);
  }

  /**
   * With a `key`, it revises the memory that has that key, if there is one. With `similar`, the reply also has up to
   * three earlier memories that are close to it.
   */
  async store(memory: types.NewMemory, options?: WriteOptions & { similar?: boolean }): Promise<types.MemoryView> {
    return this.call(routes.storeMemory(memory, { similar: options?.similar }), options);
  }

  /** Stores up to 500: all or none. */
  async storeBatch(memories: readonly types.NewMemory[], options?: WriteOptions): Promise<types.Memory[]> {
    return (await this.call(routes.storeMemories({ items: [...memories] }), options)).items;
  }

  async get(id: string, query?: types.GetMemoryQuery, options?: CallOptions): Promise<types.MemoryView> {
    return this.call(routes.getMemory(id, query), options);
  }

  /** The memory that was stored under `key` in the workspace, or null. */
  async getByKey(key: string, workspace?: string, options?: CallOptions): Promise<types.Memory | null> {
    return this.find(routes.getMemoryByKey({ key, workspace }), options);
  }

  /** The memories that match, newest first: all of them, or `limit`. */
  list(query?: types.ListMemoriesQuery, options?: PageOptions): AsyncGenerator<types.Memory, void> {
    return this.paginate(routes.listMemories(query), options);
  }

  /** If the reply has a `proposal_id`, the edit waits for the person. */
  async update(id: string, patch: types.MemoryPatch, options?: CallOptions): Promise<types.Updated> {
    return this.call(routes.updateMemory(id, patch), options);
  }

  /** Takes a memory out of recall and lists, until `restore`. */
  async forget(id: string, options?: CallOptions): Promise<types.Forgotten> {
    return this.call(routes.forgetMemory(id), options);
  }

  /** Removes a memory and its history for good. */
  async erase(id: string, options?: CallOptions): Promise<types.Forgotten> {
    return this.call(routes.forgetMemory(id, { erase: true }), options);
  }

  async restore(id: string, options?: CallOptions): Promise<types.Memory> {
    return this.call(routes.restoreMemory(id), options);
  }

  /** The memories that answer `query`. `context` has them as one block for a prompt. */
  async recall(request: types.RecallRequest, options?: CallOptions): Promise<types.Recall> {
    return this.call(routes.recall(request), options);
  }

  /** The reviewed memories and the team's pinned notes, for an agent as it starts. */
  async bootstrap(request: types.BootstrapRequest = {}, options?: CallOptions): Promise<types.Bootstrap> {
    return this.call(routes.bootstrap(request), options);
  }

  /**
   * Has facts extracted from it in the background. Messages may be as the OpenAI, Anthropic and Vercel SDKs make them.
   * Sent again under its `external_id`, only the new ones are taken in.
   */
  async submitConversation<Sent extends types.SentMessage>(
    conversation: Omit<types.NewConversation, "messages"> & { messages: readonly Sent[] },
    options?: CallOptions,
  ): Promise<types.Source> {
    const messages = withoutAttachments(conversation.messages);
    return this.call(routes.submitConversation({ ...conversation, messages }), options);
  }

  /** Counts the background work that waits, and that failed. */
  async indexing(options?: CallOptions): Promise<types.Indexing> {
    return this.call(routes.getIndexing(), options);
  }

  /** One page of what awaits review. Deciding shortens the queue, so ask again after it. */
  async reviewQueue(query?: types.ReviewQueueQuery, options?: CallOptions): Promise<types.Queue> {
    return this.call(routes.reviewQueue(query), options);
  }

  /** Approves or rejects up to 500 memories and proposals, as one change. */
  async review(verdicts: readonly types.BulkVerdict[], options?: CallOptions): Promise<types.Changed> {
    return this.call(routes.reviewAll({ items: [...verdicts] }), options);
  }

  /** The memories that were folded into others, newest first. `restore` a copy to undo one. */
  folds(query?: types.ListFoldsQuery, options?: PageOptions): AsyncGenerator<types.Fold, void> {
    return this.paginate(routes.listFolds(query), options);
  }

  /** Says what a checkout has of the code that notes name. Findings go to the person. */
  async reportCode(report: types.CodeReport, options?: CallOptions): Promise<void> {
    await this.call(routes.reportCode(report), options);
  }

  async undo(changeId: string, options?: CallOptions): Promise<types.Changed> {
    return this.call(routes.undoChange(changeId), options);
  }

  async domains(query?: types.ListDomainsQuery, options?: CallOptions): Promise<types.DomainView[]> {
    return (await this.call(routes.listDomains(query), options)).items;
  }

  /** Searches the domain with the slug `domain`, or all that the caller may read. */
  async searchKnowledge(
    request: types.RecallRequest & { domain?: string },
    options?: CallOptions,
  ): Promise<types.Recall> {
    const { domain, ...body } = request;
    return domain === undefined
      ? this.call(routes.searchKnowledge(body), options)
      : this.call(routes.searchDomain(domain, body), options);
  }

  /** The document at a path, or behind a link in the one whose id is `linkedFrom`. */
  async readPage(
    domain: string,
    path: string,
    options?: CallOptions & { linkedFrom?: string },
  ): Promise<types.Document> {
    return this.call(routes.findDocument(domain, { path, from: options?.linkedFrom }), options);
  }

  /** Tells its editors that it is wrong or outdated. They see the member's name. */
  async reportDocument(
    domain: string,
    id: string,
    feedback: types.NewFeedback,
    options?: CallOptions,
  ): Promise<types.Feedback> {
    return this.call(routes.giveFeedback(domain, id, feedback), options);
  }

  /** The whole space, as pages for `importPage`. */
  export(options?: PageOptions): AsyncGenerator<types.ExportPage, void> {
    return this.#exportPages(routes.exportMemories, options);
  }

  /** Takes an export's pages in order. What is there already stays as it is. */
  async importPage(page: types.ExportPage, options?: CallOptions): Promise<types.Imported> {
    return this.call(routes.importMemories(page), options);
  }

  /** With a hosted agent's credential: those for whom the application has started runs, members aside. */
  subjects(query?: types.ListSubjectsQuery, options?: PageOptions): AsyncGenerator<types.Subject, void> {
    return this.paginate(routes.listSubjects(query), options);
  }

  /** All that the agent keeps about a subject, as pages. */
  exportSubject(id: string, options?: PageOptions): AsyncGenerator<types.ExportPage, void> {
    return this.#exportPages((query) => routes.exportSubject(id, query), options);
  }

  /** Removes a subject and their memory for good, and gives the receipt. Acting for them again starts afresh. */
  async eraseSubject(id: string, options?: WriteOptions): Promise<types.Erasure> {
    try {
      return await this.call(routes.eraseSubject(id), options);
    } finally {
      // A call that failed may have erased them all the same.
      this.dropRun({ subject: id });
    }
  }

  async *#exportPages(
    route: (query: { limit: number; offset?: number }) => ApiRequest<types.ExportPage>,
    { pageSize = PAGE_SIZE, signal }: PageOptions = {},
  ): AsyncGenerator<types.ExportPage, void> {
    let offset: number | undefined;
    do {
      const page = await this.call(route({ limit: pageSize, offset }), { signal });
      offset = page.next_offset ?? undefined;
      yield page;
    } while (offset !== undefined);
  }
}
