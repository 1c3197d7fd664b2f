import type { ReactElement } from "react";
import { moment, words } from "../ui";
import { Diff } from "../ui/Diff";
import { dayObserved } from "./days";
import { kindName, percent, withBasis, type Memory } from "./labels";

const FIELDS: Record<string, (memory: Memory) => string | null | undefined> = {
  Title: ({ title }) => title,
  Kind: ({ kind }) => kindName(kind),
  Status: ({ status }) => words(status),
  Workspace: ({ workspace }) => workspace,
  Tags: ({ tags }) => tags.join(", "),
  Thread: ({ thread }) => thread,
  Layer: ({ layer }) => words(layer),
  Commit: ({ commit }) => commit?.slice(0, 7),
  "True since": dayObserved,
  Expires: ({ expires_at }) => (expires_at ? moment(expires_at) : "Never"),
  Details: ({ metadata }) => (Object.keys(metadata).length ? JSON.stringify(metadata) : ""),
};

/** These also drift with time and use, so they are compared only where someone sets them. */
const STRENGTHS: typeof FIELDS = {
  Confidence: ({ confidence }) => percent(confidence),
  Salience: ({ salience }) => percent(salience),
};

const lacking = (memory: Memory, other: Memory) =>
  other.observations.filter(({ id }) => !memory.observations.some((own) => own.id === id));

/** All that differs between two states of a memory. */
export function Changes({
  before,
  after,
  strengths,
}: {
  before: Memory;
  after: Memory;
  strengths?: boolean;
}): ReactElement {
  const fields = Object.entries({ ...FIELDS, ...(strengths && STRENGTHS) })
    .map(([label, read]) => ({ label, was: read(before) ?? "", is: read(after) ?? "" }))
    .filter(({ was, is }) => was !== is);
  const changes = [
    ...fields,
    ...lacking(after, before).map((one) => ({ label: "Observation", was: withBasis(one), is: "" })),
    ...lacking(before, after).map((one) => ({ label: "Observation", was: "", is: withBasis(one) })),
  ];
  return (
    <>
      {before.text !== after.text && <Diff before={before.text} after={after.text} />}
      {changes.map(({ label, was, is }, place) => (
        <p key={place} className="text diff">
          <span className="muted">{label}: </span>
          {was && <del>{was}</del>} {is && <ins>{is}</ins>}
        </p>
      ))}
    </>
  );
}
