import { useGet, type Schema } from "../../api";
import { choicesOf, nameOf, useEveryone } from "../../directory/members";

type Choices = [id: string, name: string][];

export type Names = {
  members: Choices;
  agents: Choices;
  domains: Choices;
  /** Of a member, agent, group or domain. Memories and private spaces have no name here. */
  of: (id?: string | null) => string | undefined;
  actor: (event: Schema<"Event">) => string;
  /** Such as “Ana in Finance”. */
  subject: (event: Schema<"Event">) => string | null;
};

const NAMELESS: Record<string, string> = {
  operator: "The operator",
  provisioner: "The identity provider",
  system: "Cairn",
  anonymous: "Someone not signed in",
};

const choices = (list?: { items: { id: string; name: string }[] }): Choices =>
  list?.items.map(({ id, name }) => [id, name]) ?? [];

export function useNames(): Names {
  const everyone = useEveryone();
  const agents = choices(useGet("get", "/v1/agents").data);
  const domains = choices(useGet("get", "/v1/domains").data);
  const groups = choices(useGet("get", "/v1/groups").data);
  const known = new Map([...everyone.map((one) => [one.id, nameOf(one)] as const), ...agents, ...domains, ...groups]);
  const of = (id?: string | null) => known.get(id ?? "");
  const actor = ({ actor, member_id, agent_id }: Schema<"Event">) => {
    const member = NAMELESS[actor] ?? of(member_id) ?? "A member";
    return agent_id ? `${of(agent_id) ?? "An agent"} for ${member}` : member;
  };
  const subject = ({ detail, target_id, space_id }: Schema<"Event">) => {
    const ids = new Set([(detail as { member?: string }).member, target_id, space_id]);
    return [...ids].map(of).filter(Boolean).join(" in ") || null;
  };
  return { members: choicesOf(everyone), agents, domains, of, actor, subject };
}
