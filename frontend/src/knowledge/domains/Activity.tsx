import type { ReactElement, ReactNode } from "react";
import { Link } from "react-router";
import { api, useActorName, useGet, useMembers, usePages, type Schema } from "../../api";
import { Empty, Loaded, More, options, Table, Time, useParam, words } from "../../ui";
import { documentAddress, useDomain } from "./domain";

const SUBJECTS = [
  ["", "All activity"],
  ["document.", "Documents and searches"],
  ["grant.", "Access"],
  ["group.", "Groups with access"],
  ["connection.", "Sources"],
  ["proposal.", "Decisions on proposals"],
  ["feedback.", "Feedback"],
  ["webhook.", "Webhooks"],
  ["domain.", "Settings"],
] as const;

const DEEDS: Record<string, string> = {
  "connection.create": "Connected a source",
  "connection.delete": "Disconnected a source",
  "connection.sync": "Synced a source",
  "connection.update": "Changed a source",
  "document.bootstrap": "Was given pinned documents at a session’s start",
  "document.erase": "Erased a document",
  "document.export": "Exported the domain",
  "document.forget": "Forgot a document",
  "document.import": "Imported an export",
  "document.prompt": "Was given passages at a conversation’s first prompt",
  "document.propose": "Proposed a document",
  "document.read": "Read or listed documents",
  "document.restore": "Restored a document",
  "document.search": "Searched",
  "document.store": "Added a document",
  "document.update": "Edited a document",
  "domain.create": "Created the domain",
  "domain.update": "Changed the settings",
  "feedback.give": "Reported a document as wrong or outdated",
  "feedback.settle": "Marked feedback as done",
  "graph.read": "Read the graph",
  "proposal.retract": "Took back a proposal",
  "questions.clear": "Cleared the questions that found nothing",
  "webhook.create": "Added a webhook",
  "webhook.delete": "Removed a webhook",
  "webhook.test": "Tested a webhook",
};

export default function Activity(): ReactElement {
  const { slug } = useDomain();
  const [action, setAction] = useParam("action");
  const events = usePages(["domain-events", slug, action], (cursor) =>
    api.GET("/v1/domains/{slug}/events", {
      params: { path: { slug }, query: { action: action || undefined, cursor } },
    }),
  );
  const nameOf = useActorName();
  const groups = useGet("get", "/v1/groups").data?.items;
  const agents = useGet("get", "/v1/agents").data?.items;
  const members = useMembers().data;

  const who = ({ member_id, agent_id }: Schema<"Event">) => {
    const hosted = agents?.find(({ id }) => id === agent_id)?.hosted;
    const isUnlisted = members?.every(({ id }) => id !== member_id);
    const person = hosted && isUnlisted ? "A subject or a former member" : nameOf(member_id);
    return agent_id ? `${person}, through ${nameOf(null, agent_id)}` : person;
  };
  const describe = ({ action, target_id, detail }: Schema<"Event">): ReactNode => {
    const { kind, role, member, decision } = detail as Record<string, string | undefined>;
    const group = `the group ${groups?.find(({ id }) => id === target_id)?.name ?? "that was deleted"}`;
    const grantee = () => (kind === "groups" ? group : kind === "agents" ? nameOf(null, target_id) : nameOf(target_id));
    switch (action) {
      case "grant.set":
        return `Made ${grantee()} ${role === "reader" ? "a" : "an"} ${role}`;
      case "grant.appoint_owner":
        return <strong>As an admin, appointed {grantee()} an owner</strong>;
      case "grant.revoke":
        return `Removed the access of ${grantee()}`;
      case "group.add_member":
        return `Added ${nameOf(member)} to ${group}`;
      case "group.remove_member":
        return `Removed ${nameOf(member)} from ${group}`;
      case "proposal.decide":
        return decision === "approve" ? "Accepted a proposal" : "Declined a proposal";
    }
    const deed = DEEDS[action] ?? words(action.replace(".", ": "));
    const leadsToDocument = target_id && /^(document\.(store|update|restore|read)|feedback\.give)$/.test(action);
    return leadsToDocument ? <Link to={documentAddress(slug, target_id)}>{deed}</Link> : deed;
  };

  return (
    <div className="stack">
      <div className="row">
        <select aria-label="Kind of activity" value={action} onChange={(event) => setAction(event.target.value)}>
          {options(SUBJECTS)}
        </select>
      </div>
      <Loaded query={events} empty={<Empty title="Nothing of this kind has happened" />}>
        {(rows) => (
          <Table
            label="Activity"
            rows={rows}
            rowKey={({ id }) => id}
            columns={{
              What: describe,
              Who: who,
              When: ({ occurred_at }) => <Time at={occurred_at} />,
            }}
          />
        )}
      </Loaded>
      <More pages={events} />
    </div>
  );
}
