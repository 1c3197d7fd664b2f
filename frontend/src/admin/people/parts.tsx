import type { ReactElement } from "react";
import { useMe, type Schema } from "../../api";
import { Badge, Select, words } from "../../ui";
import { addressOf, isErased, nameOf, type Member } from "../../directory/members";

export function Person({ member }: { member: Member }): ReactElement {
  const isMe = useMe().member.id === member.id;
  return (
    <>
      {nameOf(member)} {isMe && <Badge>You</Badge>}
      {addressOf(member) && <small>{addressOf(member)}</small>}
    </>
  );
}

const TONES = { active: "good", invited: "accent", suspended: "warn", removed: undefined } as const;

export function Status({ member }: { member: Member }): ReactElement {
  return <Badge tone={TONES[member.status]}>{isErased(member) ? "Erased" : words(member.status)}</Badge>;
}

export function RoleField({ role }: { role: Schema<"Role"> }): ReactElement {
  const roles = useMe().isOwner ? ["member", "admin", "owner"] : ["member", "admin"];
  return (
    <Select
      label="Role"
      name="role"
      defaultValue={role}
      choices={roles.map((one) => [one, words(one)])}
      hint="Admins manage people, agents and settings. Owners also make owners, and can erase the organization."
    />
  );
}
