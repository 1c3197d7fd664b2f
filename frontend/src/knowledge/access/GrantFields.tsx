import { useState, type ReactElement } from "react";
import type { Schema } from "../../api";
import { BUILT_IN } from "../../directory/agents";
import { candidatesOf } from "../../directory/members";
import { Picker, type Candidate } from "../../directory/Picker";
import { counted, Select } from "../../ui";
import type { Directory } from "./directory";

export function RoleField({ initial }: { initial?: Schema<"DomainRole"> }): ReactElement {
  return (
    <Select
      label="Role"
      name="role"
      defaultValue={initial}
      choices={[
        ["reader", "Reader: reads and searches"],
        ["editor", "Editor: also writes, and connects sources"],
        ["owner", "Owner: also manages access and settings"],
      ]}
    />
  );
}

function candidates({ members, groups, agents }: Directory, kind: Schema<"Grantees">): Candidate[] {
  if (kind === "members") return candidatesOf(members);
  if (kind === "groups")
    return groups.map(({ id, name, members }) => ({ id, name, detail: counted(members.length, "member") }));
  return agents
    .filter(({ name }) => name !== BUILT_IN)
    .map(({ id, name, description }) => ({ id, name, detail: description }));
}

/** Gives `kind`, `chosen` and, unless they are agents, `role`. */
export function GrantFields({ directory, grants }: { directory: Directory; grants: Schema<"Grant">[] }): ReactElement {
  const [kind, setKind] = useState<Schema<"Grantees">>("members");
  const holders = new Set(grants.map(({ id }) => id));
  return (
    <>
      <Select
        label="Give access to"
        name="kind"
        value={kind}
        onChange={(event) => setKind(event.target.value as Schema<"Grantees">)}
        choices={[
          ["members", "Members"],
          ["groups", "Groups"],
          ["agents", "Agents"],
        ]}
      />
      <Picker key={kind} among={candidates(directory, kind).filter(({ id }) => !holders.has(id))} />
      {kind === "agents" ? (
        <p className="muted">An agent only reads, and only for people who can read this domain themselves.</p>
      ) : (
        <RoleField />
      )}
    </>
  );
}
