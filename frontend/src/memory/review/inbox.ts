import { api, ApiError, data, refresh } from "../../api";
import { counted, toast } from "../../ui";
import { headline } from "../labels";
import { idOf, type Choice, type Entry } from "./choices";
import { allSent, send } from "./outbox";

const PAGE_SIZE = 200;
const MOST_VERDICTS = 500;
const PAUSE_BEFORE_READING = 300;

/** A decision, with the entries that it took out of the list and the changes that it made on the server. */
type Step = { summary: string; taken: [place: number, entry: Entry][]; changes: string[] };

export type InboxState = {
  entries?: Entry[];
  /** Entries that wait behind the loaded ones. */
  beyond: number;
  currentId?: string;
  selected: string[];
  steps: Step[];
  saving: number;
  /** By entry: why its decision was not saved. */
  refusals: Record<string, string>;
  error?: unknown;
};

/** The queue as the person sees it. A decision shows at once; if the server refuses it, its entries come back. */
export class Inbox {
  state: InboxState;
  private readonly listeners = new Set<() => void>();
  /** An undo gives back the text that was shown, under a later revision. */
  private readonly revisionAfterUndo = new Map<string, number>();
  private requestsMade = 0;
  private readingTimer?: number;

  constructor(
    private readonly space: string | undefined,
    currentId?: string,
  ) {
    this.state = { beyond: 0, currentId, selected: [], steps: [], saving: 0, refusals: {} };
  }

  subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  get current(): Entry | undefined {
    return this.entries.find((entry) => idOf(entry) === this.state.currentId) ?? this.entries[0];
  }

  /** Entries keep their order, and those about to be decided stay as they were shown. */
  read = async (): Promise<void> => {
    await allSent();
    const requestsBefore = this.requestsMade;
    try {
      const { items, total } = await data(
        api.GET("/v1/review", { params: { query: { space: this.space, limit: PAGE_SIZE } } }),
      );
      if (this.requestsMade !== requestsBefore) return;
      const fresh = new Map(items.map((entry) => [idOf(entry), entry as Entry]));
      const { current, state } = this;
      const known = this.entries.flatMap((shown) => {
        const [id, latest] = [idOf(shown), fresh.get(idOf(shown))];
        const held = (shown === current || state.selected.includes(id)) && !state.refusals[id];
        return fresh.delete(id) ? [held ? shown : latest!] : [];
      });
      this.set({ entries: [...known, ...fresh.values()], beyond: total - items.length, error: undefined });
    } catch (error) {
      this.set({ error });
    }
  };

  open(entry?: Entry): void {
    if (entry) this.set({ currentId: idOf(entry) });
  }

  move(by: number): void {
    this.open(this.entries[this.entries.indexOf(this.current!) + by]);
  }

  select(entries: Entry[]): void {
    this.set({ selected: entries.map(idOf) });
  }

  toggle(entry: Entry): void {
    const [id, { selected }] = [idOf(entry), this.state];
    this.set({ selected: selected.includes(id) ? selected.filter((other) => other !== id) : [...selected, id] });
  }

  decide(entries: Entry[], { done, verdicts }: Choice): void {
    const [first, ids] = [entries[0]!, entries.map(idOf)];
    const what = entries.length > 1 ? counted(entries.length, "item") : `“${headline(first.rival ?? first.memory)}”`;
    const step: Step = {
      summary: `${done}: ${what}`,
      taken: entries.map((entry) => [this.entries.indexOf(entry), entry]),
      changes: [],
    };
    const stays = (entry: Entry) => !entries.includes(entry);
    const next = this.entries.slice(this.entries.indexOf(this.current!)).find(stays) ?? this.entries.findLast(stays);
    this.set({
      entries: this.entries.filter(stays),
      currentId: next && idOf(next),
      selected: this.state.selected.filter((id) => !ids.includes(id)),
      steps: [...this.state.steps, step],
      refusals: Object.fromEntries(Object.entries(this.state.refusals).filter(([id]) => !ids.includes(id))),
    });
    const request = async () => {
      for (let from = 0; from < verdicts.length; from += MOST_VERDICTS) {
        const items = verdicts.slice(from, from + MOST_VERDICTS).map((verdict) => ({
          ...verdict,
          revision: Math.max(
            verdict.revision ?? 0,
            this.revisionAfterUndo.get(this.memoryOf(verdict.id, entries)) ?? 0,
          ),
        }));
        step.changes.push(
          (await data(api.POST("/v1/review", { params: { query: { space: this.space } }, body: { items } }))).change_id,
        );
      }
    };
    this.save(request, (reason) => {
      toast(`A decision was not saved. ${reason}`, { failed: true });
      this.set({
        entries: this.withEntriesOf(step),
        currentId: this.current && idOf(this.current),
        steps: this.state.steps.filter((other) => other !== step),
        refusals: { ...this.state.refusals, ...Object.fromEntries(ids.map((id) => [id, reason])) },
      });
    });
  }

  undo(): void {
    const step = this.state.steps.at(-1);
    if (!step) return;
    this.set({
      entries: this.withEntriesOf(step),
      currentId: idOf(step.taken[0]![1]),
      steps: this.state.steps.slice(0, -1),
    });
    const request = async () => {
      for (const id of step.changes.toReversed()) {
        const { items } = await data(
          api.POST("/v1/changes/{id}/undo", { params: { path: { id }, query: { space: this.space } } }),
        );
        items.forEach((memory) => this.revisionAfterUndo.set(memory.id, memory.revision));
      }
    };
    this.save(request, (reason) => toast(`That could not be undone. ${reason}`, { failed: true }));
  }

  private get entries(): Entry[] {
    return this.state.entries ?? [];
  }

  private set(changes: Partial<InboxState>): void {
    this.state = { ...this.state, ...changes };
    this.listeners.forEach((listener) => listener());
  }

  /** A verdict names a memory, or a proposal about one. */
  private memoryOf(id: string, entries: Entry[]): string {
    return entries.find(({ proposal }) => proposal?.id === id)?.memory.id ?? id;
  }

  private withEntriesOf({ taken }: Step): Entry[] {
    const entries = [...this.entries];
    for (const [place, entry] of taken) {
      if (!entries.some((other) => idOf(other) === idOf(entry))) entries.splice(place, 0, entry);
    }
    return entries;
  }

  private save(request: () => Promise<void>, refused: (reason: string) => void): void {
    this.requestsMade++;
    clearTimeout(this.readingTimer);
    this.set({ saving: this.state.saving + 1 });
    void send(request)
      .catch((error: Error) =>
        refused(
          error instanceof ApiError && [404, 409].includes(error.status)
            ? "Something changed meanwhile."
            : error.message,
        ),
      )
      .then(() => {
        this.set({ saving: this.state.saving - 1 });
        if (this.state.saving > 0) return;
        this.readingTimer = window.setTimeout(() => void Promise.all([this.read(), refresh()]), PAUSE_BEFORE_READING);
      });
  }
}
