import type { ReactElement } from "react";
import { Link, useNavigate } from "react-router";
import { useGet } from "../../api";
import { Badge, Button, counted, Empty, Loaded, Page, useDialog } from "../../ui";
import { SearchableTable } from "../../directory/SearchableTable";
import { describe, TOOL_GROUPS } from "../../directory/agents";
import { memoryLabel } from "./MemoryChoice";
import { registering } from "./registering";

export default function Agents(): ReactElement {
  const navigate = useNavigate();
  const [dialog, ask] = useDialog();
  return (
    <Page
      title="Agents"
      description="The programs that act for members. An agent never reaches more than its member does, but a hosted one also serves people who are not members."
    >
      <Loaded query={useGet("get", "/v1/agents")}>
        {({ items }) => (
          <SearchableTable
            label="Agents"
            search="Search agents"
            rows={items}
            text={(agent) => `${agent.name} ${describe(agent) ?? ""}`}
            action={
              <Button look="primary" onClick={() => ask(registering(navigate))}>
                Register an agent
              </Button>
            }
            empty={<Empty title="No agents yet">Register one for each program that members will connect.</Empty>}
            rowKey={({ id }) => id}
            columns={{
              Agent: (agent) => (
                <>
                  <Link to={agent.id}>{agent.name}</Link> {agent.hosted && <Badge tone="accent">Hosted</Badge>}
                  <small>{describe(agent)}</small>
                </>
              ),
              Status: ({ disabled }) => (
                <Badge tone={disabled ? "warn" : "good"}>{disabled ? "Disabled" : "Enabled"}</Badge>
              ),
              "Open to": ({ allowed_members, hosted }) =>
                allowed_members
                  ? `${counted(allowed_members.length, "member")}${hosted ? ", and subjects" : ""}`
                  : "Everyone",
              Tools: ({ disabled_tools: { length } }) =>
                length ? `${TOOL_GROUPS.length - length} of ${TOOL_GROUPS.length}` : "All",
              Memory: (agent) => (
                <>
                  {memoryLabel(agent)}
                  {agent.memory?.write === "disabled" && <small>Its own is read-only</small>}
                </>
              ),
            }}
          />
        )}
      </Loaded>
      {dialog}
    </Page>
  );
}
