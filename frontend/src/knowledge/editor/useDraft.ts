import { useRef, useState } from "react";
import { differ, draftOf, keepDraft, keptDraft, type Draft, type Saved } from "./draft";

export type Drafting = {
  draft: Draft;
  /** With what was typed since the last render, as during a request. */
  latest: () => Draft;
  change: (change: Partial<Draft>) => void;
  hasChanges: () => boolean;
  discard: () => void;
  /** It was found in the browser, from before a reload or a sign-in. */
  recovered: boolean;
  /** A reload would not lose it. */
  kept: boolean;
};

export function useDraft(key: string, saved: Saved): Drafting {
  const [found] = useState(() => keptDraft(key));
  const [{ draft, kept }, show] = useState({ draft: found ?? draftOf(saved), kept: true });
  const latest = useRef(draft);
  const change = (change: Partial<Draft>) => {
    latest.current = { ...latest.current, ...change };
    show({ draft: latest.current, kept: keepDraft(key, latest.current) });
  };
  return {
    draft,
    kept,
    change,
    latest: () => latest.current,
    hasChanges: () => differ(latest.current, latest.current.base),
    discard: () => change(draftOf(saved)),
    recovered: draft.base === found?.base,
  };
}
