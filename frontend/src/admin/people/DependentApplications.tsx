import type { ReactNode } from "react";
import { isLive } from "../../account/access";
import { useGet } from "../../api";
import type { Agent } from "../../directory/agents";
import type { Member } from "../../directory/members";
import { Notice } from "../../ui";

function Dependent({ agent, issuer }: { agent: Agent; issuer: Member }): ReactNode {
  const { data } = useGet("get", "/v1/agents/{id}/credentials", { params: { path: { id: agent.id } } });
  return (
    data?.items.some((one) => one.member_id === issuer.id && isLive(one)) && (
      <Notice tone="warn">
        They issued a credential of the hosted agent {agent.name}. It works only while they are an active admin, so give
        its application another first.
      </Notice>
    )
  );
}

/** Warns of each application that would stop with this member's admin role. */
export function DependentApplications({ member }: { member: Member }): ReactNode {
  const agents = useGet("get", "/v1/agents").data?.items ?? [];
  return (
    member.role !== "member" &&
    agents.filter(({ hosted }) => hosted).map((agent) => <Dependent key={agent.id} agent={agent} issuer={member} />)
  );
}
