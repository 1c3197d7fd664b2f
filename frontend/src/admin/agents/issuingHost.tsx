import type { ReactElement } from "react";
import { IssuedToken, LifetimeFields, lifetimeOf } from "../../account/issuing";
import { useServerUrl } from "../../account/start/useMcpUrl";
import { api, data, type Schema } from "../../api";
import type { Agent } from "../../directory/agents";
import { Input, Snippet, type Question } from "../../ui";

function FirstRun({ token }: { token: string }): ReactElement {
  const command = [
    `curl ${useServerUrl()}/v1/runs`,
    `-H "Authorization: Bearer ${token}"`,
    `-H "Content-Type: application/json"`,
    `-d '{"subject": "customer-42"}'`,
  ];
  return (
    <>
      <p>
        With it, the application starts a run for each person: a <code>subject</code> by its own id for them, or a{" "}
        <code>member</code> by address. The reply’s <code>token</code> stores and recalls for that person alone.
      </p>
      <Snippet label="command">{command.join(" \\\n  ")}</Snippet>
    </>
  );
}

export function issuingHost(agent: Agent): Question {
  return {
    title: "New credential",
    description: `Whoever holds it can read all that ${agent.name} keeps about anyone, and the domains that are open to it. It works for as long as you are an active admin.`,
    submit: "Issue the credential",
    children: (
      <>
        <Input label="Where it is used" name="name" required maxLength={255} placeholder="Production" />
        <LifetimeFields days={365} />
      </>
    ),
    onSubmit: (values) =>
      data(
        api.POST("/v1/agents/{id}/credentials", {
          params: { path: { id: agent.id } },
          body: { name: values.text("name"), ...lifetimeOf(values) },
        }),
      ),
    outcome: ({ token }: Schema<"IssuedCredential">) => (
      <>
        <IssuedToken token={token} />
        <FirstRun token={token} />
      </>
    ),
  };
}
