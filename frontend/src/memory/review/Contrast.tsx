import { diffWordsWithSpace } from "diff";
import type { ReactNode } from "react";

/** A text, with the words marked that the other one lacks. */
export function Contrast({ text, other }: { text: string; other: string }): ReactNode {
  const parts = diffWordsWithSpace(other, text, { timeout: 50 }) ?? [{ value: text, added: false, removed: false }];
  return parts.map(({ added, removed, value }, place) =>
    added ? <mark key={place}>{value}</mark> : !removed && value,
  );
}
