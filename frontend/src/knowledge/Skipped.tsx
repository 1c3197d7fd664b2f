import type { ReactNode } from "react";
import type { Schema } from "../api";
import { counted } from "../ui";

/** The server's advice about ambiguous dates is for the command line. Here, buttons take its place. */
export const withoutDateAdvice = (detail: string): string => detail.replace(/; write it as .* dmy or mdy/, "");

export function Skipped({ skips, open }: { skips: Schema<"Skips">; open?: boolean }): ReactNode {
  const unlisted = skips.count - skips.items.length;
  return (
    skips.count > 0 && (
      <details className="skipped-items" open={open}>
        <summary>{skips.count.toLocaleString("en")} skipped</summary>
        <ul>
          {skips.items.map(({ item, line, detail }, place) => (
            <li key={place}>
              {line ? `Line ${line}` : item}: <span className="muted">{withoutDateAdvice(detail)}</span>
            </li>
          ))}
          {unlisted > 0 && <li className="muted">And {counted(unlisted, "other")}</li>}
        </ul>
      </details>
    )
  );
}
