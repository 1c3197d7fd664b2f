import { structuredPatch } from "diff";
import { useMemo, useState, type ReactElement } from "react";
import { Button } from "../../ui";
import { Diff } from "../../ui/Diff";

const without = (mark: "+" | "-", lines: string[]): string =>
  lines
    // A backslash starts the patch's note on a missing final newline.
    .filter((line) => !line.startsWith(mark) && !line.startsWith("\\"))
    .map((line) => line.slice(1))
    .join("\n");

/** Each change with the lines around it, so that a small one is found in a long document. */
export function ChangedLines({ before, after }: { before: string; after: string }): ReactElement {
  const [isWhole, setWhole] = useState(false);
  const hunks = useMemo(
    () => structuredPatch("", "", before, after, "", "", { context: 3, timeout: 200 })?.hunks ?? [],
    [before, after],
  );
  if (isWhole || !hunks[0] || without("-", hunks[0].lines) === after) return <Diff before={before} after={after} />;
  return (
    <>
      {hunks.map(({ newStart, lines }) => (
        <div key={newStart} className="changed-lines">
          <small>From line {newStart.toLocaleString("en")}</small>
          <Diff before={without("+", lines)} after={without("-", lines)} />
        </div>
      ))}
      <div>
        <Button onClick={() => setWhole(true)}>Show the whole text</Button>
      </div>
    </>
  );
}
