import { Check } from "lucide-react";
import type { ReactElement, ReactNode } from "react";

/** How often the first run looks for what an agent has done. A hidden tab does not look. */
export const WATCH_INTERVAL = 2500;

type StepProps = {
  number: number;
  title: string;
  /** What happened, once the step is done. */
  outcome: ReactNode;
  waiting: string;
  /** Why the outcome cannot be known. */
  error: unknown;
  children: ReactNode;
};

export function Step({ number, title, outcome, waiting, error, children }: StepProps): ReactElement {
  return (
    <section className={outcome ? "start-step done" : "start-step"} aria-label={title}>
      <span aria-hidden>{outcome ? <Check /> : number}</span>
      <div className="stack">
        <header>
          <h2>{title}</h2>
          <p role="status">{outcome || (error instanceof Error ? error.message : waiting)}</p>
        </header>
        {children}
      </div>
    </section>
  );
}
