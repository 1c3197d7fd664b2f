import { useState, type ReactElement } from "react";
import type { Schema } from "../../api";
import { BUILT_IN } from "../../directory/agents";
import { candidatesOf } from "../../directory/members";
import { Picker, type Candidate } from "../../directory/Picker";
import { counted, Notice, Select } from "../../ui";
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
    .map(({ id, name, description, hosted }) => ({
      id,
      name,
      detail: [hosted && "Hosted", description].filter(Boolean).join(" · "),
    }));
}

/** Gives `kind`, `chosen` and, unless they are agents, `role`. */
export function GrantFields({ directory, grants }: { directory: Directory; grants: Schema<"Grant">[] }): ReactElement {
  const [kind, setKind] = useState<Schema<"Grantees">>("members");
  const holders = new Set(grants.map(({ id }) => id));
  const warnOfHosted = (chosen: string[]) =>
    directory.agents
      .filter(({ id, hosted }) => hosted && chosen.includes(id))
      .map(({ id, name }) => (
        <Notice key={id} tone="warn">
          {name} is hosted. Its application can then read this domain, and so can every admin and the application’s
          subjects, who are not members.
        </Notice>
      ));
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
      <Picker key={kind} among={candidates(directory, kind).filter(({ id }) => !holders.has(id))} note={warnOfHosted} />
      {kind === "agents" ? (
        <p className="muted">
          An agent only reads. Unless it is hosted, it reads only for people who can read this domain themselves.
        </p>
      ) : (
        <RoleField />
      )}
    </>
  );
}
