import { useState, type ReactNode } from "react";
import { Button } from "../ui";

/** For rows that each make a request of their own: the first few, and a button for more. */
export function useFirstFew<T>(all: T[], atATime = 10): [few: T[], more: ReactNode] {
  const [count, setCount] = useState(atATime);
  const more = all.length > count && (
    <div>
      <Button onClick={() => setCount(count + atATime)}>Show more</Button>
    </div>
  );
  return [all.slice(0, count), more];
}
