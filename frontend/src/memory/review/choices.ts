import type { Schema } from "../../api";
import type { Memory } from "../labels";

export type Entry = Schema<"QueueEntry">;
export type Verdict = Schema<"BulkVerdict">;
export type Choice = { key: string; label: string; done: string; verdicts: Verdict[] };

export const idOf = ({ proposal, memory }: Entry): string => proposal?.id ?? memory.id;

const approve = ({ id, revision }: Pick<Memory, "id" | "revision">): Verdict => ({ id, revision, decision: "approve" });
const reject = ({ id, revision }: Pick<Memory, "id" | "revision">): Verdict => ({ id, revision, decision: "reject" });
const choice = (key: string, label: string, done: string, ...verdicts: Verdict[]): Choice => ({
  key,
  label,
  done,
  verdicts,
});

/** Everywhere, A takes what the agent brought and R turns it down. */
export function choices(entry: Entry): Choice[] {
  const { memory, proposal, rival, similar } = entry;
  const asked = { id: idOf(entry), revision: memory.revision };
  if (rival)
    return [
      choice("a", "Keep the newer", "Kept the newer", approve(asked)),
      choice("r", "Keep the older", "Kept the older", reject(rival)),
      choice("b", "Keep both", "Kept both", reject(asked), approve(rival)),
    ];
  if (proposal?.kind === "edit")
    return [choice("a", "Apply the edit", "Applied", approve(asked)), choice("r", "Drop it", "Dropped", reject(asked))];
  if (proposal)
    return [
      choice("a", "Leave it forgotten", "Left forgotten", approve(asked)),
      choice("r", "Restore it", "Restored", reject(asked)),
    ];
  const [group, all] = [[memory, ...similar], similar.length > 0 ? " all" : ""];
  return [
    choice("a", `Approve${all}`, "Approved", ...group.map(approve)),
    choice("r", `Reject${all}`, "Rejected", ...group.map(reject)),
  ];
}

/** For each of a group of duplicates: approving it, and rejecting the rest. */
export function keepOnly({ memory, similar }: Entry): Choice[] {
  if (similar.length === 0) return [];
  const group = [memory, ...similar];
  return group.map((kept, place) =>
    choice(
      String(place + 1),
      "Keep only this",
      "Kept one",
      approve(kept),
      ...group.filter((one) => one !== kept).map(reject),
    ),
  );
}

/** The text that approving would settle. A proposal to forget has none. */
export function wording({ memory, proposal, rival }: Entry): string | undefined {
  return proposal?.kind === "forget" ? undefined : (rival?.text ?? proposal?.patch?.text ?? memory.text);
}

/** One wording stands for a whole group of duplicates. */
export function reworded(entry: Entry, text: string): Choice {
  const [first, ...rest] = (keepOnly(entry)[0] ?? choices(entry)[0]!).verdicts;
  return choice("e", "Approve this wording", "Approved", { ...first!, text }, ...rest);
}

/** The same key's choice for each entry, as one. Two conflicts can share a memory, which is decided once. */
export function together(entries: Entry[], key: "a" | "r"): Choice {
  const verdicts = entries.flatMap((entry) => choices(entry).find((one) => one.key === key)!.verdicts);
  const distinct = new Map(verdicts.map((verdict) => [verdict.id, verdict])).values();
  return key === "a" ? choice(key, "Approve", "Approved", ...distinct) : choice(key, "Reject", "Rejected", ...distinct);
}
