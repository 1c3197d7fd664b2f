import { useState, type ReactNode } from "react";
import { Button } from "../ui";

const STEP = 50;

/** The start of a long list, and a control that shows more of it. */
export function useFirstRows<T>(rows: T[], first: number): [T[], ReactNode] {
  const [count, setCount] = useState(first);
  const more = rows.length > count && (
    <div className="row">
      <Button onClick={() => setCount(count + STEP)}>Show more</Button>
      <small>
        {count} of {rows.length.toLocaleString("en")}
      </small>
    </div>
  );
  return [rows.slice(0, count), more];
}
