import type { ReactElement } from "react";
import { useMe, useMembers } from "../../api";
import { Button, Empty, Loaded, Menu, Time, useDialog, words } from "../../ui";
import { nameOf, searchedText, type Member } from "../../directory/members";
import { SearchableTable } from "../../directory/SearchableTable";
import { inviting, invitingAgain, withdrawing } from "./inviting";
import { Person } from "./parts";

export default function Invitations(): ReactElement {
  const { isOwner } = useMe();
  const [dialog, ask] = useDialog();
  const actions = (member: Member) =>
    (isOwner || member.role !== "owner") && (
      <Menu
        label={`Actions for ${nameOf(member)}`}
        items={[
          { label: "New link", onSelect: () => ask(invitingAgain(member)) },
          { label: "Withdraw", danger: true, onSelect: () => ask(withdrawing(member)) },
        ]}
      />
    );
  return (
    <>
      <Loaded query={useMembers()}>
        {(members) => (
          <SearchableTable
            label="Invitations"
            search="Search invitations"
            rows={members.filter(({ status }) => status === "invited").reverse()}
            text={searchedText}
            action={
              <Button look="primary" onClick={() => ask(inviting)}>
                Invite someone
              </Button>
            }
            empty={
              <Empty title="No open invitations">
                People whom you invite are listed here until they join. A link lasts 7 days.
              </Empty>
            }
            rowKey={({ id }) => id}
            columns={{
              Person: (member) => <Person member={member} />,
              Role: ({ role }) => words(role),
              "First invited": ({ created_at }) => <Time at={created_at} />,
              Actions: actions,
            }}
          />
        )}
      </Loaded>
      {dialog}
    </>
  );
}
