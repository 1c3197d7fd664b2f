import { useState, type ReactElement } from "react";
import { api, data, type Schema } from "../api";
import type { Agent } from "../directory/agents";
import { Reach } from "../directory/Reach";
import { Checkbox, Input, Select, Snippet, type Question, type Values } from "../ui";

export function LifetimeFields({ days }: { days: number }): ReactElement {
  return (
    <>
      <Input label="Days until it expires" name="days" type="number" min={1} max={3650} defaultValue={days} required />
      <Checkbox
        label="Renew with each use"
        name="renews"
        hint="It then expires only if it is left unused for that long."
      />
    </>
  );
}

export const lifetimeOf = ({
  number,
  checked,
}: Values): Pick<Schema<"NewCredential">, "expires_in_days" | "renews"> => ({
  expires_in_days: number("days"),
  renews: checked("renews"),
});

export function IssuedToken({ token }: { token: string }): ReactElement {
  return (
    <>
      <p>Copy it now. It is not shown again.</p>
      <Snippet label="token">{token}</Snippet>
    </>
  );
}

function AccessFields({ agents, isOwn }: { agents: Agent[]; isOwn: boolean }): ReactElement {
  const [name, setName] = useState(isOwn ? (agents[0]?.name ?? "") : "");
  const [readOnly, setReadOnly] = useState(false);
  const agent = agents.find((one) => one.name === name);
  const holder = isOwn ? "you" : "the account";
  const named = agents.map(({ name }) => [name, `The agent ${name}`] as const);
  const hint = agent ? (
    <>
      <Reach agent={agent} readOnly={readOnly} holder={holder} /> It cannot erase, export or manage anything.
      {isOwn &&
        !readOnly &&
        (agent.private_memory || agent.memory?.write === "tool") &&
        " What it stores waits for your review."}
    </>
  ) : (
    `It can ${readOnly ? "read" : "do"} all that ${holder} can, private memory included. Keep it away from agents.`
  );
  return (
    <>
      <Select
        label="Acts as"
        name="agent"
        choices={isOwn ? [...named, ["", "You, in person"]] : [["", "The account itself"], ...named]}
        value={name}
        onChange={({ target }) => setName(target.value)}
        hint={<span aria-live="polite">{hint}</span>}
      />
      <Checkbox label="Read-only" name="read_only" checked={readOnly} onChange={() => setReadOnly(!readOnly)} />
    </>
  );
}

/** With no service `account`, the token is for whoever is signed in. */
export function issuing(agents: Agent[], account?: string): Question {
  const example = account ? "Build server" : "Scripts on my laptop";
  return {
    title: "New token",
    submit: "Issue the token",
    children: (
      <>
        <Input label="Where it is used" name="name" required maxLength={255} placeholder={example} />
        <AccessFields agents={agents} isOwn={!account} />
        <LifetimeFields days={90} />
      </>
    ),
    onSubmit(values) {
      const access = { member: account, agent: values.optional("agent"), read_only: values.checked("read_only") };
      return data(
        api.POST("/v1/credentials", { body: { name: values.text("name"), ...access, ...lifetimeOf(values) } }),
      );
    },
    outcome: ({ token }: Schema<"IssuedCredential">) => <IssuedToken token={token} />,
  };
}
