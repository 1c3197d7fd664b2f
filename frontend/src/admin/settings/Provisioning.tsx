import type { ReactElement } from "react";
import { Link } from "react-router";
import { api, data, useGet, useMe, type Schema } from "../../api";
import { Button, day, Empty, Input, Loaded, Menu, Section, Table, Time, useDialog, type Question } from "../../ui";
import { ToCopy } from "../fields";

function BaseUrl(): ReactElement {
  return <ToCopy caption="Base URL" label="base URL">{`${location.origin}/scim/v2`}</ToCopy>;
}

const issuing: Question = {
  title: "New SCIM token",
  description: "Whoever holds it can add, suspend and remove members, owners too, and change groups.",
  submit: "Issue the token",
  children: (
    <Input label="Where it is used" name="name" required maxLength={255} placeholder="Okta" autoComplete="off" />
  ),
  onSubmit: ({ text }) => data(api.POST("/v1/organization/scim-tokens", { body: { name: text("name") } })),
  outcome: ({ token }: Schema<"IssuedScimToken">) => (
    <>
      <p>Enter both at your provider. The token is not shown again.</p>
      <BaseUrl />
      <ToCopy caption="Bearer token" label="token">
        {token}
      </ToCopy>
    </>
  ),
};

function revoking(id: string, name: string): Question {
  return {
    title: `Revoke ${name}?`,
    description: "Changes at your provider, leavers included, stop reaching Cairn through it. Members and groups stay.",
    submit: "Revoke",
    done: "Revoked.",
    danger: true,
    onSubmit: () => api.DELETE("/v1/organization/scim-tokens/{id}", { params: { path: { id } } }),
  };
}

export default function Provisioning(): ReactElement {
  if (!useMe().isOwner) return <Empty title="This is not open to you">Only an owner can set up provisioning.</Empty>;
  return (
    <>
      <Section
        title="SCIM 2.0"
        description="Let Okta, Entra or another provider add members, keep groups in step, and end a leaver’s access."
      >
        <div className="admin-form stack">
          <BaseUrl />
          <small>
            People whom it adds are listed under <Link to="/admin/people/invitations">invitations</Link> until they
            first sign in.
          </small>
        </div>
      </Section>
      <Tokens />
    </>
  );
}

function Tokens(): ReactElement {
  const [dialog, ask] = useDialog();
  return (
    <Section
      title="Tokens"
      description="To replace one without a gap, revoke it once the provider uses the next."
      actions={
        <Button look="primary" onClick={() => ask(issuing)}>
          New token
        </Button>
      }
    >
      <Loaded
        query={useGet("get", "/v1/organization/scim-tokens")}
        empty={
          <Empty title="Provisioning is off">Issue a token, and give it to your provider with the base URL.</Empty>
        }
      >
        {({ items }) => (
          <Table
            label="SCIM tokens"
            rows={items}
            rowKey={({ id }) => id}
            columns={{
              Token: ({ name }) => name,
              Issued: ({ created_at }) => day(created_at),
              "Last used": ({ last_used_at }) => (last_used_at ? <Time at={last_used_at} /> : "Never"),
              Actions: ({ id, name }) => (
                <Menu
                  label={`Actions for ${name}`}
                  items={[{ label: "Revoke", danger: true, onSelect: () => ask(revoking(id, name)) }]}
                />
              ),
            }}
          />
        )}
      </Loaded>
      {dialog}
    </Section>
  );
}
