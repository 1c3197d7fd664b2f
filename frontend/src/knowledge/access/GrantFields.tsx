import { useState, type ReactElement } from "react";
import type { Schema } from "../../api";
import { Checkbox, counted, Input, Select } from "../../ui";
import { BUILT_IN_AGENT, memberName, mentions, type Directory } from "./directory";

type Candidate = { id: string; name: string; detail?: string | null };

const MATCHES_SHOWN = 30;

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

export function candidates({ members, groups, agents }: Directory, kind: Schema<"Grantees">): Candidate[] {
  if (kind === "members")
    return members.map((member) => ({ id: member.id, name: memberName(member), detail: member.name && member.email }));
  if (kind === "groups")
    return groups.map(({ id, name, members }) => ({ id, name, detail: counted(members.length, "member") }));
  return agents
    .filter(({ name }) => name !== BUILT_IN_AGENT)
    .map(({ id, name, description }) => ({ id, name, detail: description }));
}

/** Gives `grantee` for each that is ticked. Those stay in the list while others are looked for. */
export function GranteeField({ among }: { among: Candidate[] }): ReactElement {
  const [query, setQuery] = useState("");
  const [ticked, setTicked] = useState<string[]>([]);
  const matches = among.filter(({ name, detail }) => mentions(query, name, detail));
  const first = matches.slice(0, MATCHES_SHOWN);
  const shown = [...first, ...among.filter((one) => ticked.includes(one.id) && !first.includes(one))];
  return (
    <>
      <Input label="Find by name" type="search" value={query} onChange={(event) => setQuery(event.target.value)} />
      <div className="grantee-choices">
        {matches.length === 0 && <small>{among.length ? "Nothing matches." : "There are none left to add."}</small>}
        {shown.map(({ id, name, detail }) => (
          <Checkbox
            key={id}
            name="grantee"
            value={id}
            label={name}
            hint={detail}
            checked={ticked.includes(id)}
            onChange={({ target }) => setTicked(target.checked ? [...ticked, id] : ticked.filter((one) => one !== id))}
          />
        ))}
        {matches.length > first.length && (
          <small>Type to find the {counted(matches.length - first.length, "other")}.</small>
        )}
      </div>
    </>
  );
}

/** Gives `kind`, `grantee` and, unless they are agents, `role`. */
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
      <GranteeField key={kind} among={candidates(directory, kind).filter(({ id }) => !holders.has(id))} />
      {kind === "agents" ? (
        <p className="muted">An agent only reads, and only for people who can read this domain themselves.</p>
      ) : (
        <RoleField />
      )}
    </>
  );
}
