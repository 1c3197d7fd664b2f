import { useGet, useMembers, type Schema } from "../../api";
import { choicesOf, nameOf, useEveryone, useRemovedMembers } from "../../directory/members";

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
  const allLoaded = [useMembers(), useRemovedMembers()].every(({ isSuccess }) => isSuccess);
  const registered = useGet("get", "/v1/agents").data;
  const agents = choices(registered);
  const domains = choices(useGet("get", "/v1/domains").data);
  const groups = choices(useGet("get", "/v1/groups").data);
  const known = new Map([...everyone.map((one) => [one.id, nameOf(one)] as const), ...agents, ...domains, ...groups]);
  const of = (id?: string | null) => known.get(id ?? "");
  const actor = ({ actor, member_id, agent_id }: Schema<"Event">) => {
    if (actor === "host") return `The application of ${of(agent_id) ?? "a hosted agent"}`;
    // In a subject's run, the id is one that no member has.
    const maybeSubject = allLoaded && registered?.items.some(({ id, hosted }) => hosted && id === agent_id);
    const member = NAMELESS[actor] ?? of(member_id) ?? (maybeSubject ? "a subject" : "A member");
    return agent_id ? `${of(agent_id) ?? "An agent"} for ${member}` : member;
  };
  const subject = ({ action, detail, target_id, space_id }: Schema<"Event">) => {
    if (action === "subject.erase" || (detail as { for?: string }).for === "subject") return "A subject";
    const ids = new Set([(detail as { member?: string }).member, target_id, space_id]);
    return [...ids].map(of).filter(Boolean).join(" in ") || null;
  };
  return { members: choicesOf(everyone), agents, domains, of, actor, subject };
}
