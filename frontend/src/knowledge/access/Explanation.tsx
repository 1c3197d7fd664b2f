import type { ReactElement } from "react";
import { useGet, type Schema } from "../../api";
import { Checkbox, Facts, Loaded, Notice, Select, useParam, words } from "../../ui";
import { useDomain } from "../domains/domain";

/** The server's own decision on whether a member may read, with the grants behind it. */
export function Explanation({ member, agents }: { member: string; agents: Schema<"Agent">[] }): ReactElement {
  const { slug } = useDomain();
  const [through, setThrough] = useParam("through");
  const [audience, setAudience] = useParam("audience");
  const agent = agents.find(({ id }) => id === through);
  const access = useGet("get", "/v1/domains/{slug}/access", {
    params: {
      path: { slug },
      query: { member, agent: agent?.id, audience: agent && audience ? "organization" : "member" },
    },
  });
  const describe = ({ kind, name, role }: Schema<"Grant">) => words(role) + (kind === "groups" ? `, in ${name}` : "");
  return (
    <div className="stack">
      <Select
        label="Reading"
        value={through}
        onChange={(event) => setThrough(event.target.value)}
        choices={[["", "In person"], ...agents.map(({ id, name }) => [id, `Through ${name}`] as const)]}
      />
      {agent && (
        <Checkbox
          label="In a run whose output the whole organization sees"
          defaultChecked={Boolean(audience)}
          onChange={(event) => setAudience(event.target.checked ? "organization" : "")}
        />
      )}
      <Loaded query={access}>
        {({ allowed, explanation, member_grants, agent_grant }) => (
          <>
            <Notice tone={allowed ? "good" : "warn"}>
              <p>
                <strong>{allowed ? "Can read." : "Cannot read."}</strong> {words(explanation)}.
              </p>
            </Notice>
            {allowed && agent?.disabled_tools.includes("knowledge") && (
              <Notice tone="warn">But this agent’s knowledge tools are off, so it cannot ask.</Notice>
            )}
            <Facts
              facts={{
                "Person holds": member_grants.map(describe).join("; ") || "No grant",
                "Agent holds": agent && (agent_grant ? describe(agent_grant) : "No grant"),
              }}
            />
          </>
        )}
      </Loaded>
    </div>
  );
}
