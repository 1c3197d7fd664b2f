import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { api, data, queries, SESSION_KEY, useAction, useMe, useMembers, type Schema } from "../../api";
import { counted, Input, Menu, Select, toast, type Question } from "../../ui";
import { choicesOf, isErased, nameOf, type Member } from "../../directory/members";
import { DependentApplications } from "./DependentApplications";
import { RoleField } from "./parts";

const at = ({ id }: Member) => ({ params: { path: { id } } });
const change = (member: Member, body: Schema<"MemberPatch">) => api.PATCH("/v1/members/{id}", { ...at(member), body });

function editing(member: Member, roleIsFixed: boolean): Question {
  return {
    title: `Edit ${nameOf(member)}`,
    description: roleIsFixed && !member.service_account && "The last owner keeps that role until there is another.",
    submit: "Save",
    done: "Saved.",
    children: (
      <>
        <Input
          label="Name"
          name="name"
          defaultValue={member.name ?? ""}
          maxLength={255}
          required={member.service_account}
        />
        {!roleIsFixed && <RoleField role={member.role} />}
        {!roleIsFixed && <DependentApplications member={member} />}
      </>
    ),
    async onSubmit({ optional }) {
      await change(member, { name: optional("name"), role: (optional("role") as Schema<"Role"> | null) ?? undefined });
      // It may have been one's own role.
      await queries.invalidateQueries({ queryKey: SESSION_KEY });
    },
  };
}

function suspending(member: Member): Question {
  return {
    title: `Suspend ${nameOf(member)}?`,
    description: "Their sessions, tokens and agents stop working until you lift the suspension. Their memory is kept.",
    submit: "Suspend",
    done: "Suspended.",
    children: <DependentApplications member={member} />,
    danger: true,
    onSubmit: () => change(member, { status: "suspended" }),
  };
}

function removing(member: Member): Question {
  return {
    title: `Remove ${nameOf(member)}?`,
    description:
      "All their access ends for good, and they leave their groups. Their memory stays, unread, until it is erased. You can still hand over their domains afterwards.",
    submit: "Remove",
    done: "Removed.",
    children: <DependentApplications member={member} />,
    danger: true,
    onSubmit: () => api.DELETE("/v1/members/{id}", at(member)),
  };
}

function handingOver(member: Member, heirs: Member[]): Question {
  return {
    title: "Hand over domains",
    description: `Whoever you choose becomes an owner of every domain that ${nameOf(member)} owns, and can read it. Private memory is not handed over.`,
    submit: "Hand over",
    children: <Select label="New owner" name="to" required choices={[["", "Choose a member"], ...choicesOf(heirs)]} />,
    async onSubmit({ text }) {
      const { items } = await data(api.POST("/v1/members/{id}/hand-over", { ...at(member), body: { to: text("to") } }));
      toast(items.length ? `${counted(items.length, "domain")} handed over.` : `${nameOf(member)} owns no domain.`);
    },
  };
}

function erasing(member: Member): Question {
  return {
    title: `Erase ${nameOf(member)}?`,
    description:
      "Their memory, name, address and credentials are erased for good. Documents that they wrote in domains stay.",
    submit: "Erase for good",
    done: "Erased. The receipt is in the retention settings.",
    danger: true,
    onSubmit: () => api.POST("/v1/members/{id}/erase", at(member)),
  };
}

/** The dialog is the caller's, since a change may take this row off the list. */
export function MemberMenu({ member, ask }: { member: Member; ask: (question: Question) => void }): ReactNode {
  const { isOwner, member: me } = useMe();
  const navigate = useNavigate();
  const others = (useMembers().data ?? []).filter(({ id, status }) => id !== member.id && status === "active");
  const lift = useAction(() => change(member, { status: "active" }), "The suspension is lifted.");

  const removed = member.status === "removed";
  const canChange = !removed && (isOwner || member.role !== "owner");
  const canStop = canChange && member.id !== me.id;
  const isLastOwner = member.role === "owner" && !others.some(({ role }) => role === "owner");
  const heirs = others.filter(({ service_account }) => !service_account);
  return (
    <Menu
      label={`Actions for ${nameOf(member)}`}
      items={[
        canChange && {
          label: member.service_account ? "Rename" : "Edit name and role",
          onSelect: () => ask(editing(member, isLastOwner || member.service_account)),
        },
        heirs.length > 0 && { label: "Hand over domains", onSelect: () => ask(handingOver(member, heirs)) },
        { label: "See in the audit log", onSelect: () => navigate(`/admin/audit?member=${member.id}`) },
        canStop && member.status === "active" && { label: "Suspend", onSelect: () => ask(suspending(member)) },
        canStop && member.status === "suspended" && { label: "Lift the suspension", onSelect: () => lift.mutate() },
        canStop && { label: "Remove", danger: true, onSelect: () => ask(removing(member)) },
        removed && !isErased(member) && { label: "Erase", danger: true, onSelect: () => ask(erasing(member)) },
      ]}
    />
  );
}
