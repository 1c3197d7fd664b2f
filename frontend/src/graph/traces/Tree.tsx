import type { ReactElement } from "react";
import type { Schema } from "../../api";
import { percent } from "../../memory/labels";
import { Badge } from "../../ui";

type Thought = Schema<"Thought">;

/** Thoughts that follow one another, each with the other ways that lead on from it. */
type Line = { thought: Thought; branches: Line[] }[];

/** Below this, the server advises an agent to branch. */
const CONFIDENT = 0.6;

/** The current path is one line, so that only a fork indents, however long the trace is. */
function currentPath({ thoughts, current }: Schema<"Trace">): Line {
  const byId = new Map(thoughts.map((thought) => [thought.id, thought]));
  const children = Map.groupBy(thoughts, ({ parent }) => parent);
  const path: Thought[] = [];
  for (let step = byId.get(current); step; step = byId.get(step.parent ?? 0)) path.unshift(step);

  const withBranches = (steps: Thought[]): Line =>
    steps.map((thought, place) => ({
      thought,
      branches: (children.get(thought.id) ?? []).filter((child) => child !== steps[place + 1]).map(followed),
    }));
  const followed = (first: Thought): Line => {
    const steps: Thought[] = [];
    for (let step: Thought | undefined = first; step; step = children.get(step.id)?.findLast((one) => one.explored))
      steps.push(step);
    return withBranches(steps);
  };
  return withBranches(path);
}

export function Tree({ trace }: { trace: Schema<"Trace"> }): ReactElement {
  return <Steps line={currentPath(trace)} onPath />;
}

function Steps({ line, onPath }: { line: Line; onPath?: boolean }) {
  const name = onPath ? "Current path" : line[0]!.thought.explored ? "Branch that was left" : "Unexplored branch";
  return (
    <ol className={onPath ? "trace-line path" : "trace-line"} aria-label={name}>
      {line.map(({ thought: { id, thought, confidence, explored }, branches }, place) => {
        const current = onPath && place === line.length - 1;
        return (
          <li key={id} className={explored ? "" : "unexplored"} aria-current={current ? "step" : undefined}>
            <div className="trace-thought">
              <p className="text grow">
                {thought} {current && <Badge tone="accent">Current</Badge>}
                {!onPath && place === 0 && <Badge>{explored ? "Left" : "Unexplored"}</Badge>}
              </p>
              {typeof confidence === "number" && (
                <small className="trace-confidence">
                  <meter aria-label="Confidence" value={confidence} low={CONFIDENT} optimum={1} />
                  {percent(confidence)}
                </small>
              )}
            </div>
            {branches.map((branch) => (
              <Steps key={branch[0]!.thought.id} line={branch} />
            ))}
          </li>
        );
      })}
    </ol>
  );
}
