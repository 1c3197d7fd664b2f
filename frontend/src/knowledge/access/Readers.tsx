import { useMemo, type ReactElement } from "react";
import { useMe, type Schema } from "../../api";
import { choicesOf, nameOf, searchedText } from "../../directory/members";
import { SearchableTable } from "../../directory/SearchableTable";
import { Badge, Button, counted, Dialog, Empty, options, Section, Select, useParam, words } from "../../ui";
import { useDomain } from "../domains/domain";
import type { Directory } from "./directory";
import { Explanation } from "./Explanation";
import { readersOf, type Reader } from "./whoCanRead";

export function Readers({ grants, directory }: { grants: Schema<"Grant">[]; directory: Directory }): ReactElement {
  const isOpen = useDomain().visibility === "organization";
  const me = useMe().member.id;
  const [agent, setAgent] = useParam("agent");
  const [explained, explain] = useParam("explain");
  const readers = useMemo(() => readersOf(isOpen, grants, directory), [isOpen, grants, directory]);
  const enabledAgents = directory.agents.filter(({ disabled }) => !disabled).length;
  const throughAgent = (
    <select
      className="agent-filter"
      aria-label="Through an agent"
      value={agent}
      onChange={(event) => setAgent(event.target.value)}
    >
      {options([["", "In any way"], ...directory.agents.map(({ id, name }) => [id, `Through ${name}`] as const)])}
    </select>
  );
  return (
    <Section
      title="Who can read"
      description={`${counted(readers.length, "person", "people")}, and the agents that can read for each.`}
      actions={<Button onClick={() => explain(me)}>Explain an access</Button>}
    >
      <SearchableTable
        label="Who can read"
        search="Find a person or a group"
        rows={readers.filter(({ agents }) => !agent || agents.some(({ id }) => id === agent))}
        text={({ member, grants }) => [searchedText(member), ...grants.map(({ name }) => name)].join(" ")}
        filters={throughAgent}
        empty={<Empty title="Nobody">“Explain an access” tells why someone cannot read.</Empty>}
        rowKey={({ member }) => member.id}
        columns={{
          Person: ({ member }) => nameOf(member),
          Role: ({ role }) => words(role),
          "Comes from": sourcesOfAccess,
          Through: ({ agents }) =>
            agents.length === 0 ? (
              <span className="muted">No agent</span>
            ) : agents.length === enabledAgents ? (
              "Any agent"
            ) : (
              <span className="agent-badges">
                {agents.map(({ id, name }) => (
                  <Badge key={id}>{name}</Badge>
                ))}
              </span>
            ),
          Actions: ({ member }) => (
            <Button
              look="quiet"
              aria-label={`Explain the access of ${nameOf(member)}`}
              onClick={() => explain(member.id)}
            >
              Explain
            </Button>
          ),
        }}
      />

      {explained && (
        <Dialog title="Explain this access" onClose={() => explain("")}>
          <Select
            label="Person"
            value={explained}
            onChange={(event) => explain(event.target.value)}
            choices={choicesOf(directory.members)}
          />
          <Explanation member={explained} agents={directory.agents} />
        </Dialog>
      )}
    </Section>
  );
}

function sourcesOfAccess({ grants }: Reader): string {
  return grants.map(({ kind, name }) => (kind === "groups" ? `Group ${name}` : "Own grant")).join(", ") || "Membership";
}
