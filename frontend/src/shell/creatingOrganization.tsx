import { api, data, type Schema } from "../api";
import { day, NameAndSlug, Snippet, type Question } from "../ui";

export const creatingOrganization: Question = {
  title: "New organization",
  description: "You become its owner. It shares nothing with this one.",
  submit: "Create",
  children: <NameAndSlug slugHint="Members sign in with this, and it is part of the address for MCP." />,
  onSubmit: ({ text }) => data(api.POST("/v1/organizations", { body: { name: text("name"), slug: text("slug") } })),
  outcome: ({ organization, link }: Schema<"CreatedOrganization">) => (
    <>
      <p>
        <a href={link.url}>Open {organization.name}</a> to set up your sign-in there, or keep this link for later. It is
        shown only now, and works once, until {day(link.expires_at)}.
      </p>
      <Snippet label="set-up link">{link.url}</Snippet>
    </>
  ),
};
