import { useMutation } from "@tanstack/react-query";
import type { FormEvent, ReactElement } from "react";
import { Link } from "react-router";
import { api, data, useGet } from "../../api";
import { Button, counted, Notice, Snippet, Time, Values } from "../../ui";
import { FIRST_QUESTION, type Client } from "./clients";
import { SAMPLE_QUESTION, SAMPLE_WORKSPACE } from "./samples";
import { Step, WATCH_INTERVAL } from "./Step";
import { useSampleCount } from "./useSampleCount";

export function Recall({ client }: { client: Client }): ReactElement {
  const receipts = useGet("get", "/v1/receipts", {}, { refetchInterval: WATCH_INTERVAL });
  const given = receipts.data?.items.find(
    ({ agent, action, memories }) => agent && action === "memory.recall" && memories.length > 0,
  );
  const outcome = given && (
    <>
      The agent {given.agent} recalled {counted(given.memories.length, "memory", "memories")}{" "}
      <Time at={given.occurred_at} />.
    </>
  );
  const samples = useSampleCount();
  const question = samples ? SAMPLE_QUESTION : FIRST_QUESTION;
  return (
    <Step
      number={3}
      title="Recall"
      waiting="No agent has recalled anything yet."
      outcome={outcome}
      error={receipts.error}
    >
      {!client.isScript && (
        <div className="field">
          <p>Ask in a new conversation, or in another agent.</p>
          <Snippet label="the second prompt">{`Check Cairn${samples ? `’s workspace ${SAMPLE_WORKSPACE}` : ""}: ${question}`}</Snippet>
        </div>
      )}
      <Trial key={question} suggestion={question} />
    </Step>
  );
}

function Trial({ suggestion }: { suggestion: string }): ReactElement {
  const recall = useMutation({
    mutationFn: (query: string) => data(api.POST("/v1/recall", { body: { query, limit: 3 } })),
  });
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    recall.mutate(new Values(new FormData(event.currentTarget)).text("query"));
  };
  const found = recall.data?.items;
  return (
    <>
      <form className="field" onSubmit={submit}>
        <label htmlFor="start-query">See here what an agent would be given</label>
        <div className="row">
          <input className="grow" id="start-query" name="query" defaultValue={suggestion} required autoComplete="off" />
          <Button type="submit">Recall</Button>
        </div>
      </form>
      {recall.error && <Notice tone="bad">{recall.error.message}</Notice>}
      <div aria-live="polite" aria-busy={recall.isPending}>
        {found?.length === 0 && <p className="muted">Nothing in your memory bears on that.</p>}
        {Boolean(found?.length) && (
          <ol className="start-recalled" aria-label="Recalled">
            {found?.map(({ id, text }) => (
              <li key={id}>
                <Link to={`/memories/${id}`}>{text}</Link>
              </li>
            ))}
          </ol>
        )}
      </div>
    </>
  );
}
