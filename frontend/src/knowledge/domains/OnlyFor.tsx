import type { ReactNode } from "react";
import { Empty } from "../../ui";
import { useDomain } from "./domain";

/** For whoever follows a link to a screen that their role is not offered. */
export function OnlyFor({ people, children }: { people: "editors" | "owners"; children: ReactNode }): ReactNode {
  const { can_write, can_manage } = useDomain();
  if (people === "editors" ? can_write : can_manage) return children;
  return <Empty title="This is not open to you">It is for the domain’s {people}.</Empty>;
}
