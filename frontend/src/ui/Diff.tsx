import { diffWordsWithSpace } from "diff";
import { useMemo, type ReactElement } from "react";

export function Diff({ before, after }: { before: string; after: string }): ReactElement {
  const parts = useMemo(() => diffWordsWithSpace(before, after, { timeout: 200 }), [before, after]);
  if (!parts)
    return (
      <p className="text diff">
        <del>{before}</del>
        <ins>{after}</ins>
      </p>
    );
  return (
    <p className="text diff">
      {parts.map(({ added, removed, value }, place) =>
        added ? <ins key={place}>{value}</ins> : removed ? <del key={place}>{value}</del> : value,
      )}
    </p>
  );
}
