import type { ReactElement } from "react";
import { api, useMe, type Schema } from "../../api";
import { addressOf, candidatesOf, nameOf } from "../../directory/members";
import { forEachChosen, Picker } from "../../directory/Picker";
import { useFirstRows } from "../../directory/useFirstRows";
import { Badge, Button, counted, Empty, Menu, Section, Table, useDialog, words } from "../../ui";
import { useDomain } from "../domains/domain";
import type { Directory } from "./directory";
import { GrantFields, RoleField } from "./GrantFields";

type Grant = Schema<"Grant">;

/** Groups and agents come first, where a long list of members cannot hide them. */
const KINDS: Grant["kind"][] = ["groups", "agents", "members"];

export function Grants({ grants, directory }: { grants: Grant[]; directory: Directory }): ReactElement {
  const { slug, visibility, can_manage } = useDomain();
  const me = useMe().member.id;
  const [dialog, ask] = useDialog();
  // The server names a member by their address.
  const named = (grant: Grant) => {
    const member = directory.members.find(({ id }) => id === grant.id);
    return member ? { ...grant, name: nameOf(member) } : grant;
  };
  const [rows, more] = useFirstRows(
    KINDS.flatMap((kind) => grants.filter((grant) => grant.kind === kind)).map(named),
    10,
  );

  const grant = (kind: Grant["kind"], id: string, role: string) =>
    api.PUT("/v1/domains/{slug}/grants/{kind}/{id}", {
      params: { path: { slug, kind, id } },
      body: { role: role as Grant["role"] },
    });
  const add = () =>
    ask({
      title: "Give access",
      children: <GrantFields directory={directory} grants={grants} />,
      submit: "Give access",
      onSubmit: (values) =>
        forEachChosen(values, (id) =>
          grant(values.text("kind") as Grant["kind"], id, values.optional("role") ?? "reader"),
        ),
    });
  const appoint = () =>
    ask({
      title: "Appoint an owner",
      description: "An owner reads everything here, and decides who else can. The other owners see that you did this.",
      children: <Picker among={candidatesOf(directory.members)} />,
      submit: "Appoint",
      onSubmit: (values) => forEachChosen(values, (id) => grant("members", id, "owner")),
    });
  const ownGrantWarning = ({ id, role }: Grant) =>
    role === "owner" && (id === me || directory.groups.some((group) => group.id === id && group.members.includes(me)))
      ? "This grant makes you an owner. Without it, you may be unable to undo the change."
      : undefined;
  const changeRole = (held: Grant) =>
    ask({
      title: `Change the role of ${held.name}`,
      description: ownGrantWarning(held),
      children: <RoleField initial={held.role} />,
      submit: "Change role",
      onSubmit: (values) => grant(held.kind, held.id, values.text("role")),
    });
  const revoke = (held: Grant) =>
    ask({
      title: `Remove the access of ${held.name}?`,
      description: ownGrantWarning(held) ?? "It ends at once. Access that comes another way stays.",
      submit: "Remove access",
      danger: true,
      onSubmit: () =>
        api.DELETE("/v1/domains/{slug}/grants/{kind}/{id}", {
          params: { path: { slug, kind: held.kind, id: held.id } },
        }),
    });
  const actions = (held: Grant) => (
    <Menu
      label={`Actions for ${held.name}`}
      items={[
        held.kind !== "agents" && { label: "Change role", onSelect: () => changeRole(held) },
        { label: "Remove access", danger: true, onSelect: () => revoke(held) },
      ]}
    />
  );

  return (
    <Section
      title="Grants"
      description={
        visibility === "restricted"
          ? "To read through an agent, both the person and the agent need a grant."
          : "Everyone in the organization can read this domain. Grants make editors and owners."
      }
      actions={
        <Button look="primary" onClick={can_manage ? add : appoint}>
          {can_manage ? "Give access" : "Appoint an owner"}
        </Button>
      }
    >
      {grants.length === 0 ? (
        <Empty title="Nobody holds a grant">The domain needs an owner.</Empty>
      ) : (
        <Table
          label="Grants"
          rows={rows}
          rowKey={({ id }) => id}
          columns={{
            Name: (held) => <Holder grant={held} directory={directory} />,
            Kind: ({ kind }) => words(kind.slice(0, -1)),
            Role: ({ role }) => words(role),
            ...(can_manage && { Actions: actions }),
          }}
        />
      )}
      {more}
      {dialog}
    </Section>
  );
}

function Holder({ grant, directory }: { grant: Grant; directory: Directory }): ReactElement {
  const holds = ({ id }: { id: string }) => id === grant.id;
  const [member, group] = [directory.members.find(holds), directory.groups.find(holds)];
  const agent = directory.agents.find(holds);
  const standing = agent?.disabled ? "disabled" : (member?.status ?? "active");
  return (
    <>
      {grant.name} {standing !== "active" && <Badge tone="warn">{words(standing)}</Badge>}
      {member && addressOf(member) && <small>{addressOf(member)}</small>}
      {agent?.hosted && <small>Hosted, so its application, its subjects and every admin can read this domain.</small>}
      {group && <small>{counted(group.members.length, "member")}</small>}
    </>
  );
}
