import type { ReactElement, ReactNode } from "react";
import { Link } from "react-router";
import type { Schema } from "../../api";
import { counted, Loaded, Notice, Time } from "../../ui";
import { kindName, opening, percent, Standing } from "../labels";
import { useSpace } from "../space";
import { useSearch } from "../useSearch";
import type { Filters } from "./useFilters";

const MOST_RESULTS = 20;

export function Results({
  query,
  filters,
  empty,
}: {
  query: string;
  filters: Filters;
  empty: ReactNode;
}): ReactElement {
  const { kind, review, status, workspace, about, archived, as_of, valid_at } = filters;
  const anyOf = <T,>(value?: T) => (value ? [value] : []);
  const filter = {
    kind: anyOf(kind),
    review: anyOf(review),
    status: anyOf(status),
    about: anyOf(about),
    workspace,
    archived,
  };
  const { recall, instead } = useSearch({ query, filter, as_of, valid_at, limit: MOST_RESULTS });
  return (
    <div className="stack" aria-busy={recall.isFetching}>
      {recall.data?.degraded.includes("vector") && (
        <Notice tone="warn">Search by meaning is unavailable just now, so these match by their words.</Notice>
      )}
      <Loaded query={recall} empty={empty}>
        {({ items }) => (
          <>
            <small role="status">
              {items.length < MOST_RESULTS
                ? `${counted(items.length, "match", "matches")}, best first`
                : `The best ${MOST_RESULTS} matches`}
              {instead && `, for “${instead}”`}
            </small>
            <ul className="memory-results" aria-label="Results">
              {items.map((item) => (
                <Result key={item.id} item={item} />
              ))}
            </ul>
          </>
        )}
      </Loaded>
    </div>
  );
}

/** The server words each reason as "signal: detail". */
function reason(why: string, similarity: number): string {
  const [, signal, detail = why] = /^(\w+): (.*)$/.exec(why) ?? [];
  if (signal === "words") return `has “${detail.replaceAll(", ", "”, “")}”`;
  return signal === "meaning" ? `${percent(Math.max(similarity, 0))} alike in meaning` : detail;
}

function Result({ item }: { item: Schema<"RecallItem"> }) {
  const { within } = useSpace();
  const copies = item.duplicates.length > 0 && counted(item.duplicates.length, "copy", "copies");
  return (
    <li>
      <Link className="memory-row" to={within(`/memories/${item.id}`)}>
        {item.title && <strong>{[...new Set([item.title, ...item.heading])].join(" › ")}</strong>}
        <span>{opening(item.text, 320)}</span>
        <small className="memory-about">
          <Standing of={item} />
          <span className="one-line grow">
            {[kindName(item.kind), item.workspace, copies].filter(Boolean).join(" · ")}
          </span>
          <Time at={item.observed_at} />
        </small>
        <small className="memory-why">
          Why: {item.why.map((why) => reason(why, item.similarity ?? 0)).join(" · ")}
        </small>
      </Link>
    </li>
  );
}
