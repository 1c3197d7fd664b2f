import type { ReactElement } from "react";
import { useNavigate, useParams } from "react-router";
import { api, useAction, useGet, useMembers, type Schema } from "../../api";
import { Button, counted, Empty, Input, Loaded, Menu, Page, toast, useDialog, type Question } from "../../ui";
import { candidatesOf, byName, nameOf, searchedText, type Member } from "../../directory/members";
import { forEachChosen, Picker } from "../../directory/Picker";
import { Missing } from "../Missing";
import { SearchableTable } from "../../directory/SearchableTable";
import { Person, Status } from "./parts";

type Group = Schema<"Group">;

const PARENT: [string, string] = ["Groups", "/admin/people/groups"];
const MEMBERSHIP = "/v1/groups/{id}/members/{member}";

const add = ({ id }: Group, member: string) => api.PUT(MEMBERSHIP, { params: { path: { id, member } } });

function adding(group: Group, members: Member[]): Question {
  const inside = new Set(group.members);
  return {
    title: `Add to ${group.name}`,
    description: "They gain every domain that is granted to the group.",
    submit: "Add",
    children: <Picker among={candidatesOf(members.filter(({ id }) => !inside.has(id)))} />,
    onSubmit: (values) => forEachChosen(values, (member) => add(group, member)),
  };
}

function renaming({ id, name }: Group): Question {
  return {
    title: "Rename the group",
    submit: "Rename",
    children: <Input label="Name" name="name" required defaultValue={name} />,
    onSubmit: ({ text }) => api.PATCH("/v1/groups/{id}", { params: { path: { id } }, body: { name: text("name") } }),
  };
}

function deleting({ id, name }: Group, leave: () => unknown): Question {
  return {
    title: `Delete ${name}?`,
    description: "Its grants go with it, so its members lose the domains that they reach only through it.",
    submit: "Delete",
    done: "The group is deleted.",
    danger: true,
    onSubmit: () => api.DELETE("/v1/groups/{id}", { params: { path: { id } } }).then(leave),
  };
}

export default function GroupPage(): ReactElement {
  const { id } = useParams();
  const groups = useGet("get", "/v1/groups");
  const group = groups.data?.items.find((one) => one.id === id);
  return group ? <Found group={group} /> : <Missing title="Group" parent={PARENT} query={groups} />;
}

function Found({ group }: { group: Group }): ReactElement {
  const navigate = useNavigate();
  const [dialog, ask] = useDialog();
  const putBack = useAction((member: string) => add(group, member));
  const takeOut = useAction(async (member: Member) => {
    await api.DELETE(MEMBERSHIP, { params: { path: { id: group.id, member: member.id } } });
    toast(`${nameOf(member)} is out of the group.`, { action: ["Undo", () => putBack.mutate(member.id)] });
  });
  const inside = new Set(group.members);
  const menu = [
    { label: "Rename", onSelect: () => ask(renaming(group)) },
    { label: "Delete", danger: true, onSelect: () => ask(deleting(group, () => navigate(PARENT[1]))) },
  ];
  return (
    <Page
      title={group.name}
      parent={PARENT}
      description={counted(inside.size, "member")}
      actions={<Menu label="Actions for the group" items={menu} />}
    >
      <Loaded query={useMembers()}>
        {(members) => (
          <SearchableTable
            label="Members of the group"
            search="Search the group"
            rows={byName(members.filter(({ id }) => inside.has(id)))}
            text={searchedText}
            action={
              <Button look="primary" onClick={() => ask(adding(group, members))}>
                Add members
              </Button>
            }
            empty={<Empty title="Nobody is in this group">Add members, then grant the group a domain.</Empty>}
            rowKey={({ id }) => id}
            columns={{
              Member: (member) => <Person member={member} />,
              Status: (member) => <Status member={member} />,
              Actions: (member) => (
                <Menu
                  label={`Actions for ${nameOf(member)}`}
                  items={[{ label: "Take out of the group", onSelect: () => takeOut.mutate(member) }]}
                />
              ),
            }}
          />
        )}
      </Loaded>
      {dialog}
    </Page>
  );
}
