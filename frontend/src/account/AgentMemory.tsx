import type { ReactElement } from "react";
import { Link } from "react-router";
import { api, data, useGet, type Schema } from "../api";
import { HOSTED_MEMORY } from "../directory/agents";
import { Button, bytes, download, Empty, Facts, Loaded, moment, Notice, Section, Table, useDialog } from "../ui";
import type { Question } from "../ui";

type Kept = Schema<"List_RuntimeMemory">["items"][number];

function Receipt({ agent, receipt }: { agent: string; receipt: Schema<"Erasure"> }): ReactElement {
  const save = () => download(`erasure-${receipt.id}.json`, [JSON.stringify(receipt), "\n"]);
  return (
    <>
      <Notice tone="good">What {agent} kept about you is erased. The receipt holds no content.</Notice>
      <Facts facts={{ Receipt: <code className="text">{receipt.id}</code>, When: moment(receipt.erased_at) }} />
      <div>
        <Button onClick={save}>Download the receipt</Button>
      </div>
    </>
  );
}

function erasing({ agent, hosted }: Kept): Question {
  return {
    title: `Erase all that ${agent} keeps about you?`,
    description:
      "All of its own memory about you goes for good, with the history, conversations and reasoning traces there. This cannot be undone.",
    children: (
      <p>
        Your private memory stays as it is, and the agent can store new things about you. This does not reach earlier
        backups{hosted && ", or any copy that its application has made"}.
      </p>
    ),
    submit: "Erase",
    danger: true,
    onSubmit: () => data(api.DELETE("/v1/runtime-memory/{agent}", { params: { path: { agent } } })),
    outcome: (receipt: Schema<"Erasure">) => <Receipt agent={agent} receipt={receipt} />,
  };
}

export default function AgentMemory(): ReactElement {
  const [dialog, ask] = useDialog();
  const kept = useGet("get", "/v1/runtime-memory");
  const empty = <Empty title="No agent keeps anything">One appears here once it stores something of its own.</Empty>;
  return (
    <Section
      title="What agents keep about you"
      description="Some agents have a memory of their own for each person, apart from your private memory."
    >
      <Loaded query={kept} empty={empty}>
        {({ items }) => (
          <Table
            label="Agents’ memory"
            rows={items}
            rowKey={({ agent }) => agent}
            columns={{
              Agent: ({ agent, hosted }) => (
                <>
                  {agent}
                  {hosted && <small>{HOSTED_MEMORY}</small>}
                </>
              ),
              Memories: ({ memories }) => memories.toLocaleString("en"),
              Storage: ({ stored_bytes }) => bytes(stored_bytes),
              Actions: (one) => (
                <>
                  <Link
                    className="button"
                    aria-label={`Open what ${one.agent} keeps`}
                    to={`/memories?${new URLSearchParams({ space: `runtime:${one.agent}` })}`}
                  >
                    Open
                  </Link>{" "}
                  <Button aria-label={`Erase all that ${one.agent} keeps`} onClick={() => ask(erasing(one))}>
                    Erase all
                  </Button>
                </>
              ),
            }}
          />
        )}
      </Loaded>
      {dialog}
    </Section>
  );
}
