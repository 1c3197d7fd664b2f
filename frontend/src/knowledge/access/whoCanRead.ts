import type { Schema } from "../../api";
import { nameOf } from "../../directory/members";
import type { Directory } from "./directory";

export const ROLES = ["reader", "editor", "owner"] as const;

export type Reader = {
  member: Schema<"Member">;
  role: Schema<"DomainRole">;
  /** Their own and their groups'. */
  grants: Schema<"Grant">[];
  /** Those through which they can read. */
  agents: Schema<"Agent">[];
};

/** Who can read a domain, by the rules of the server's policy. Owners come first. */
export function readersOf(isOpen: boolean, grants: Schema<"Grant">[], directory: Directory): Reader[] {
  const groups = new Map(directory.groups.map(({ id, members }) => [id, members]));
  const held = new Map<string, Schema<"Grant">[]>();
  for (const grant of grants) {
    for (const holder of groups.get(grant.id) ?? [grant.id]) held.set(holder, [...(held.get(holder) ?? []), grant]);
  }
  const agents = directory.agents.filter(
    ({ id, disabled, disabled_tools }) =>
      (isOpen || held.has(id)) && !disabled && !disabled_tools.includes("knowledge"),
  );
  return directory.members
    .filter(({ id, status }) => status === "active" && (isOpen || held.has(id)))
    .map((member) => {
      const grants = held.get(member.id) ?? [];
      return {
        member,
        grants,
        role: ROLES.findLast((role) => grants.some((grant) => grant.role === role)) ?? "reader",
        agents: agents.filter(({ allowed_members }) => allowed_members?.includes(member.id) ?? true),
      };
    })
    .sort(
      (one, other) =>
        ROLES.indexOf(other.role) - ROLES.indexOf(one.role) || nameOf(one.member).localeCompare(nameOf(other.member)),
    );
}
