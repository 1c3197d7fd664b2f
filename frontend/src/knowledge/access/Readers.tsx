import { useMemo, type ReactElement } from "react";
import { useMe, type Schema } from "../../api";
import { Badge, Button, counted, Dialog, Empty, options, Section, Select, Table, useParam, words } from "../../ui";
import { useDomain } from "../domains/domain";
import { SearchBox } from "../SearchBox";
import { memberName, mentions, type Directory } from "./directory";
import { Explanation } from "./Explanation";
import { readersOf, type Reader } from "./whoCanRead";
import { useFirstRows } from "./useFirstRows";

export function Readers({ grants, directory }: { grants: Schema<"Grant">[]; directory: Directory }): ReactElement {
  const isOpen = useDomain().visibility === "organization";
  const me = useMe().member.id;
  const [query] = useParam("q");
  const [agent, setAgent] = useParam("agent");
  const [explained, explain] = useParam("explain");
  const readers = useMemo(() => readersOf(isOpen, grants, directory), [isOpen, grants, directory]);
  const [rows, more] = useFirstRows(
    readers.filter(
      (reader) =>
        mentions(query, reader.member.name, reader.member.email, ...reader.grants.map(({ name }) => name)) &&
        (!agent || reader.agents.some(({ id }) => id === agent)),
    ),
    25,
  );
  return (
    <Section
      title="Who can read"
      description={`${counted(readers.length, "person", "people")}, and the agents that can read for each.`}
      actions={<Button onClick={() => explain(me)}>Explain an access</Button>}
    >
      <div className="row">
        <SearchBox label="Find a person or a group" />
        <select aria-label="Through an agent" value={agent} onChange={(event) => setAgent(event.target.value)}>
          {options([["", "In any way"], ...directory.agents.map(({ id, name }) => [id, `Through ${name}`] as const)])}
        </select>
      </div>
      {rows.length === 0 ? (
        <Empty title="Nobody">“Explain an access” tells why someone cannot read.</Empty>
      ) : (
        <Table
          label="Who can read"
          rows={rows}
          rowKey={({ member }) => member.id}
          columns={{
            Person: ({ member }) => memberName(member),
            Role: ({ role }) => words(role),
            "Comes from": sourcesOfAccess,
            Through: ({ agents }) =>
              agents.length === 0 ? (
                <span className="muted">No agent</span>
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
                aria-label={`Explain the access of ${memberName(member)}`}
                onClick={() => explain(member.id)}
              >
                Explain
              </Button>
            ),
          }}
        />
      )}
      {more}
      {explained && (
        <Dialog title="Explain this access" onClose={() => explain("")}>
          <Select
            label="Person"
            value={explained}
            onChange={(event) => explain(event.target.value)}
            choices={directory.members
              .map((member) => [member.id, memberName(member)] as const)
              .sort(([, one], [, other]) => one.localeCompare(other))}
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
