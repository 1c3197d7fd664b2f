import type { ReactElement } from "react";
import { useParams } from "react-router";
import { api, data, useGet, useMembers, usePages, type Schema } from "../../api";
import {
  Badge,
  Button,
  Checkbox,
  day,
  Empty,
  Input,
  Loaded,
  Menu,
  More,
  Notice,
  Page,
  Select,
  Snippet,
  Table,
  Time,
  useDialog,
  type Question,
} from "../../ui";
import { nameOf, type Member } from "../../directory/members";
import { Missing } from "../Missing";

type Token = Schema<"Credential">;

const PARENT: [string, string] = ["Service accounts", "/admin/people/service-accounts"];

const labelOf = (token: Token) => token.name ?? "Unnamed token";
const isLive = (token: Token) => !token.revoked_at && Date.parse(token.expires_at) > Date.now();

function AgentField({ account }: { account: Member }): ReactElement {
  const usable = (useGet("get", "/v1/agents").data?.items ?? []).filter(
    ({ disabled, allowed_members }) => !disabled && (allowed_members?.includes(account.id) ?? true),
  );
  return (
    <Select label="Acts as" name="agent" choices={[["", "The account itself"], ...usable.map(({ name }) => name)]} />
  );
}

function issuing(account: Member): Question {
  return {
    title: "New token",
    submit: "Issue the token",
    children: (
      <>
        <Input label="Where it is used" name="name" required maxLength={255} placeholder="Build server" />
        <AgentField account={account} />
        <Input label="Days until it expires" name="days" type="number" min={1} max={3650} defaultValue={90} required />
        <Checkbox
          label="Renew with each use"
          name="renews"
          hint="It then expires only if it is left unused for that long."
        />
        <Checkbox label="Read-only" name="read_only" />
      </>
    ),
    onSubmit({ text, optional, number, checked }) {
      const limits = { expires_in_days: number("days"), renews: checked("renews"), read_only: checked("read_only") };
      return data(
        api.POST("/v1/credentials", {
          body: { member: account.id, name: text("name"), agent: optional("agent"), ...limits },
        }),
      );
    },
    outcome: ({ token }: Schema<"IssuedCredential">) => (
      <>
        <p>Copy it now. It is not shown again.</p>
        <Snippet label="token">{token}</Snippet>
      </>
    ),
  };
}

function revoking(token: Token): Question {
  return {
    title: `Revoke ${labelOf(token)}?`,
    description: "Whatever uses it loses access at once.",
    submit: "Revoke",
    done: "Revoked.",
    danger: true,
    onSubmit: () => api.DELETE("/v1/credentials/{id}", { params: { path: { id: token.id } } }),
  };
}

export default function ServiceAccount(): ReactElement {
  const { id } = useParams();
  const members = useMembers();
  const account = members.data?.find((one) => one.id === id && one.service_account);
  return account ? <Tokens account={account} /> : <Missing title="Service account" parent={PARENT} query={members} />;
}

function Tokens({ account }: { account: Member }): ReactElement {
  const [dialog, ask] = useDialog();
  const tokens = usePages(["service tokens", account.id], (cursor) =>
    api.GET("/v1/credentials", { params: { query: { member: account.id, cursor } } }),
  );
  const active = account.status === "active";
  return (
    <Page
      title={nameOf(account)}
      parent={PARENT}
      description="Every admin can issue its tokens, and so can reach whatever is granted to it."
      actions={
        active && (
          <Button look="primary" onClick={() => ask(issuing(account))}>
            New token
          </Button>
        )
      }
    >
      {!active && <Notice tone="warn">This account is suspended, so none of its tokens work.</Notice>}
      <Loaded query={tokens} empty={<Empty title="No tokens yet">A program needs one to act as this account.</Empty>}>
        {(rows) => (
          <Table
            label="Tokens"
            rows={rows}
            rowKey={({ id }) => id}
            columns={{
              Token: (token) => (
                <>
                  {labelOf(token)} {token.read_only && <Badge>Read-only</Badge>}
                </>
              ),
              "Acts as": ({ agent }) => agent ?? "The account",
              "Last used": ({ last_used_at }) => (last_used_at ? <Time at={last_used_at} /> : "Never"),
              Expires: (token) =>
                isLive(token) ? day(token.expires_at) : <Badge>{token.revoked_at ? "Revoked" : "Expired"}</Badge>,
              Actions: (token) => (
                <Menu
                  label={`Actions for ${labelOf(token)}`}
                  items={[isLive(token) && { label: "Revoke", danger: true, onSelect: () => ask(revoking(token)) }]}
                />
              ),
            }}
          />
        )}
      </Loaded>
      <More pages={tokens} />
      {dialog}
    </Page>
  );
}
