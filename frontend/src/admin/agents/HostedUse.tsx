import type { ReactElement } from "react";
import { useGet } from "../../api";
import type { Agent } from "../../directory/agents";
import { bytes, counted, Facts, Loaded, Section } from "../../ui";

export function HostedUse({ agent }: { agent: Agent }): ReactElement {
  const usage = useGet("get", "/v1/agents/{id}/usage", { params: { path: { id: agent.id } } });
  return (
    <Section
      title="Use"
      description="A subject is someone whom the application serves and who is no member. No name or content is shown here."
    >
      <Loaded query={usage}>
        {({ subjects, members, stored_bytes, runs, recalls, stored }) => (
          <Facts
            facts={{
              People: `${counted(subjects, "subject")} and ${counted(members, "member")}`,
              Storage: bytes(stored_bytes),
              "Last 30 days": `${counted(runs, "run")}, ${counted(recalls, "recall")} and ${counted(stored, "memory", "memories")} stored`,
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
