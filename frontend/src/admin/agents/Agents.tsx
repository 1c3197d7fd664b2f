import type { ReactElement } from "react";
import { Link, useNavigate } from "react-router";
import { api, data, refresh, useGet } from "../../api";
import { Badge, Button, counted, Empty, Input, Loaded, Page, useDialog } from "../../ui";
import { NameInput } from "../fields";
import { SearchableTable } from "../../directory/SearchableTable";
import { describe, TOOL_GROUPS } from "../../directory/agents";

export default function Agents(): ReactElement {
  const navigate = useNavigate();
  const [dialog, ask] = useDialog();
  const register = () =>
    ask({
      title: "Register an agent",
      description:
        "Members can then issue tokens for it, and domain owners can grant it access. Its name cannot be changed.",
      submit: "Register",
      children: (
        <>
          <NameInput placeholder="support-bot" />
          <Input label="Description" name="description" maxLength={1000} placeholder="Optional" />
        </>
      ),
      async onSubmit({ text, optional }) {
        const { id } = await data(
          api.POST("/v1/agents", { body: { name: text("name"), description: optional("description") } }),
        );
        await refresh();
        await navigate(id);
      },
    });
  return (
    <Page
      title="Agents"
      description="The programs that act for members. An agent never reaches more than its member does."
    >
      <Loaded query={useGet("get", "/v1/agents")}>
        {({ items }) => (
          <SearchableTable
            label="Agents"
            search="Search agents"
            rows={items}
            text={(agent) => `${agent.name} ${describe(agent) ?? ""}`}
            action={
              <Button look="primary" onClick={register}>
                Register an agent
              </Button>
            }
            empty={<Empty title="No agents yet">Register one for each program that members will connect.</Empty>}
            rowKey={({ id }) => id}
            columns={{
              Agent: (agent) => (
                <>
                  <Link to={agent.id}>{agent.name}</Link>
                  <small>{describe(agent)}</small>
                </>
              ),
              Status: ({ disabled }) => (
                <Badge tone={disabled ? "warn" : "good"}>{disabled ? "Disabled" : "Enabled"}</Badge>
              ),
              "Open to": ({ allowed_members }) =>
                allowed_members ? counted(allowed_members.length, "member") : "Everyone",
              Tools: ({ disabled_tools: { length } }) =>
                length ? `${TOOL_GROUPS.length - length} of ${TOOL_GROUPS.length}` : "All",
              "Own memory": ({ memory }) =>
                !memory ? "None" : memory.write === "disabled" ? "Read-only" : "Read and write",
            }}
          />
        )}
      </Loaded>
      {dialog}
    </Page>
  );
}
