import type { ReactElement } from "react";
import { Checkbox } from "../../ui";
import { Diff } from "../../ui/Diff";
import type { Conflict } from "./merge";

/** Form fields: each conflict's name gets a `Choice`. */
export function Conflicts({ conflicts }: { conflicts: Conflict[] }): ReactElement[] {
  return conflicts.map((conflict) => (
    <fieldset key={conflict.name} className="edit-conflict stack">
      <legend>{conflict.place}</legend>
      <div className="columns">
        {(["mine", "theirs"] as const).map((side) => (
          <div key={side} className="card stack">
            <Checkbox type="radio" required name={conflict.name} value={side} label={`Keep ${side}`} />
            <Diff before={conflict.original.join("\n")} after={conflict[side].join("\n")} />
          </div>
        ))}
      </div>
      <Checkbox type="radio" required name={conflict.name} value="both" label="Keep both, theirs first" />
    </fieldset>
  ));
}
