import type { ReactElement } from "react";
import { api, data, useGet, type Schema } from "../../api";
import { day, Input, Snippet, type Question } from "../../ui";
import type { Member } from "../../directory/members";
import { RoleField } from "./parts";

const invite = (body: Schema<"NewInvitation">) => data(api.POST("/v1/invitations", { body }));

function outcome({ member, link }: Schema<"Invitation">): ReactElement {
  return (
    <>
      <p>
        Send this link to <strong>{member.email}</strong> yourself. It is shown only now, and works once, until{" "}
        {day(link.expires_at)}. Whoever holds it can join as them.
      </p>
      <Snippet label="invitation link">{link.url}</Snippet>
    </>
  );
}

function ExternalId(): ReactElement | null {
  const claim = useGet("get", "/v1/organization/sso").data?.provider?.binding_claim;
  if (!claim) return null;
  const hint = `Optional. With their “${claim}” at your provider, they can sign in without the link, unless they are an owner.`;
  return <Input label="Single sign-on id" name="external_id" hint={hint} />;
}

export const inviting: Question = {
  title: "Invite someone",
  description: "Cairn sends no email. You get a link to pass on.",
  submit: "Create the link",
  children: (
    <>
      <Input label="Email" name="email" type="email" required autoComplete="off" />
      <Input label="Name" name="name" maxLength={255} placeholder="Optional" autoComplete="off" />
      <RoleField role="member" />
      <ExternalId />
    </>
  ),
  onSubmit: ({ text, optional }) =>
    invite({
      email: text("email"),
      name: optional("name"),
      role: text("role") as Schema<"Role">,
      external_id: optional("external_id"),
    }),
  outcome,
};

export function invitingAgain({ email }: Member): Question {
  return {
    title: "New invitation link",
    description: `The link that ${email} has now stops working.`,
    submit: "Create the link",
    onSubmit: () => invite({ email }),
    outcome,
  };
}

export function withdrawing({ id, email }: Member): Question {
  return {
    title: "Withdraw the invitation?",
    description: `The link for ${email} stops working. You can invite them again later.`,
    submit: "Withdraw",
    done: "Withdrawn.",
    danger: true,
    onSubmit: () => api.DELETE("/v1/members/{id}", { params: { path: { id } } }),
  };
}
