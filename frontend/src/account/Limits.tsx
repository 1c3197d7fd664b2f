import type { ReactElement } from "react";
import { Badge } from "../ui";
import type { Credential } from "./access";

/** Where a credential can do less than its holder. */
export function Limits({ of }: { of: Credential }): ReactElement {
  return (
    <>
      {of.read_only && <Badge>Read-only</Badge>} {of.private_memory === false && <Badge>No private memory</Badge>}
    </>
  );
}
