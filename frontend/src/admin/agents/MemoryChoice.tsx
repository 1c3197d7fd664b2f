import { useState, type ReactElement } from "react";
import type { Schema } from "../../api";
import type { Agent } from "../../directory/agents";
import { Checkbox, type Values } from "../../ui";
import { Fields } from "../fields";

const CHOICES = [
  {
    label: "Private memory",
    isPrivate: true,
    own: false,
    hint: "It shares each member’s memory with their other agents.",
  },
  {
    label: "Its own memory",
    isPrivate: false,
    own: true,
    hint: "A separate space for each person, and no private memory. The usual choice for a bot.",
  },
  { label: "Both", isPrivate: true, own: true, hint: "It uses private memory unless it names its own." },
  { label: "Domains only", isPrivate: false, own: false, hint: "It reads knowledge, and remembers nothing." },
];

type Given = Pick<Agent, "private_memory" | "memory">;

const choiceOf = ({ private_memory, memory }: Given) =>
  CHOICES.find(({ isPrivate, own }) => isPrivate === Boolean(private_memory) && own === Boolean(memory))!;

export const memoryLabel = (agent: Agent): string => choiceOf(agent).label;

export function memoryOf({ text, checked }: Values): Pick<Schema<"AgentPatch">, "private_memory" | "memory"> {
  const { isPrivate, own } = CHOICES.find(({ label }) => label === text("memory"))!;
  return {
    private_memory: isPrivate,
    memory: own ? { store: "managed", read: "tool", write: checked("writes") ? "tool" : "disabled" } : null,
  };
}

/** With no `agent`, it is for one that is being registered. */
export function MemoryChoice({ agent }: { agent?: Agent }): ReactElement {
  const [chosen, choose] = useState(choiceOf(agent ?? { private_memory: true }));
  const existing =
    agent && !agent.hosted
      ? " Taking private memory away holds at once. Giving it does not widen the tokens that were issued without it."
      : "";
  return (
    <Fields
      legend="The memory it gets"
      hint={`With each of these, it reads the domains that are open to it.${existing}`}
    >
      {CHOICES.filter(({ isPrivate }) => !(isPrivate && agent?.hosted)).map((choice) => (
        <Checkbox
          key={choice.label}
          type="radio"
          name="memory"
          value={choice.label}
          label={choice.label}
          hint={choice.hint}
          checked={choice === chosen}
          onChange={() => choose(choice)}
        />
      ))}
      {chosen.own && (
        <Checkbox
          name="writes"
          label="Let it write to its own memory"
          defaultChecked={agent?.memory?.write !== "disabled"}
        />
      )}
    </Fields>
  );
}
