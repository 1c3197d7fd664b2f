import type { ReactElement } from "react";
import { useMembers } from "../../api";
import { Button, day, Empty, Loaded, options, useDialog, useParam, words } from "../../ui";
import { byName, searchedText, useRemovedMembers, type Member } from "../../directory/members";
import { SearchableTable } from "../../directory/SearchableTable";
import { inviting } from "./inviting";
import { MemberMenu } from "./MemberMenu";
import { Person, Status } from "./parts";

const ROLES = [
  ["", "Any role"],
  ["owner", "Owners"],
  ["admin", "Admins"],
  ["member", "Members"],
] as const;
const STATUSES = [
  ["", "Current"],
  ["active", "Active"],
  ["suspended", "Suspended"],
  ["removed", "Removed"],
] as const;

export default function Members(): ReactElement {
  const [role, setRole] = useParam("role");
  const [status, setStatus] = useParam("status");
  const [present, removed] = [useMembers(), useRemovedMembers()];
  const [dialog, ask] = useDialog();
  // Invitations and service accounts have tabs of their own until they are removed.
  const belongsHere = (member: Member) =>
    member.status === "removed" || (member.status !== "invited" && !member.service_account);
  const wanted = (member: Member) =>
    belongsHere(member) && (!role || member.role === role) && (!status || member.status === status);
  const filters = (
    <>
      <select aria-label="Filter by role" value={role} onChange={({ target }) => setRole(target.value)}>
        {options(ROLES)}
      </select>
      <select aria-label="Filter by status" value={status} onChange={({ target }) => setStatus(target.value)}>
        {options(STATUSES)}
      </select>
    </>
  );
  return (
    <>
      <Loaded query={status === "removed" ? removed : present}>
        {(members) => (
          <SearchableTable
            label="Members"
            search="Search members"
            rows={byName(members.filter(wanted))}
            text={searchedText}
            filters={filters}
            action={
              <Button look="primary" onClick={() => ask(inviting)}>
                Invite someone
              </Button>
            }
            empty={<Empty title="Nobody here">No member has this role and status.</Empty>}
            rowKey={({ id }) => id}
            columns={{
              Member: (member) => <Person member={member} />,
              Role: ({ role, service_account }) => (service_account ? "Service account" : words(role)),
              Status: (member) => <Status member={member} />,
              Added: ({ created_at }) => day(created_at),
              Actions: (member) => <MemberMenu member={member} ask={ask} />,
            }}
          />
        )}
      </Loaded>
      {dialog}
    </>
  );
}
