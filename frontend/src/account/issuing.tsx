import { useState, type ReactElement } from "react";
import { api, data, type Schema } from "../api";
import { Checkbox, Input, Select, Snippet, type Question } from "../ui";

function ActsAs({ agents }: { agents: string[] }): ReactElement {
  const [agent, setAgent] = useState(agents[0] ?? "");
  return (
    <Select
      label="Acts as"
      name="agent"
      choices={[...agents.map((name) => [name, `The agent ${name}`] as const), ["", "You, in person"]]}
      value={agent}
      onChange={({ target }) => setAgent(target.value)}
      hint={
        agent
          ? "What it stores waits for your review. It cannot erase, export or manage anything."
          : "It can do all that you can. Keep it away from agents."
      }
    />
  );
}

type Holder = { member?: string; example: string; agentField: ReactElement };

export function issuingOwn(agents: string[]): Question {
  return issuing({ example: "Scripts on my laptop", agentField: <ActsAs agents={agents} /> });
}

/** With no `member`, the token is for whoever is signed in. */
export function issuing({ member, example, agentField }: Holder): Question {
  return {
    title: "New token",
    submit: "Issue the token",
    children: (
      <>
        <Input label="Where it is used" name="name" required maxLength={255} placeholder={example} />
        {agentField}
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
        api.POST("/v1/credentials", { body: { member, name: text("name"), agent: optional("agent"), ...limits } }),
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
