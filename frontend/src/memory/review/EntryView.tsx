import type { ReactElement, ReactNode } from "react";
import { Link } from "react-router";
import { useActorName, type Schema } from "../../api";
import { counted, day } from "../../ui";
import { Changes } from "../Changes";
import { kindName, Standing, type Memory } from "../labels";
import { useSpace } from "../space";
import { ChoiceButton } from "./ChoiceButton";
import { keepOnly, type Choice, type Entry } from "./choices";
import { Contrast } from "./Contrast";

function patched(memory: Memory, patch: Schema<"MemoryPatch">): Memory {
  const { add_observations = [], remove_observations = [], ...fields } = patch;
  const clearable = ["title", "workspace", "thread"];
  const set = Object.entries(fields).filter(([field, value]) => value !== null || clearable.includes(field));
  const observations = [
    ...memory.observations.filter(({ id }) => !remove_observations.includes(id)),
    ...add_observations.map(({ text, observed_at }, place) => ({
      id: `new ${place}`,
      text,
      observed_at: observed_at ?? "",
    })),
  ];
  return { ...memory, ...Object.fromEntries(set), observations };
}

/** What is being asked, with all that deciding it takes. */
export function EntryView({ entry, onChoose }: { entry: Entry; onChoose: (choice: Choice) => void }): ReactElement {
  const { memory, proposal, rival, similar } = entry;
  const proposer = useActorName()(null, proposal?.created_by_agent);
  if (rival)
    return (
      <>
        <h2>These two seem to disagree</h2>
        <div className="review-sides">
          <Statement memory={memory} other={rival} label="Older" />
          <Statement memory={rival} other={memory} label="Newer" />
        </div>
      </>
    );
  if (proposal?.patch)
    return (
      <>
        <h2>{proposer} suggests an edit</h2>
        <Statement memory={memory} label="As it stands" />
        <div className="review-statement" role="group" aria-label="Suggested">
          <small>Suggested</small>
          <Changes before={memory} after={patched(memory, proposal.patch)} strengths />
        </div>
      </>
    );
  if (similar.length > 0)
    return (
      <>
        <h2>{similar.length + 1} memories say much the same</h2>
        {keepOnly(entry).map((choice, place) => (
          <Statement key={choice.key} memory={[memory, ...similar][place]!}>
            <ChoiceButton choice={choice} onClick={() => onChoose(choice)} />
          </Statement>
        ))}
      </>
    );
  return (
    <>
      <h2>{proposal ? `${proposer} forgot this` : "Is this right?"}</h2>
      <Statement memory={memory} />
    </>
  );
}

function Statement({
  memory,
  other,
  label,
  children,
}: {
  memory: Memory;
  other?: Memory;
  label?: string;
  children?: ReactNode;
}) {
  const [{ within }, actorName] = [useSpace(), useActorName()];
  const about = [
    kindName(memory.kind),
    memory.workspace,
    actorName(memory.created_by_member, memory.created_by_agent),
    day(memory.observed_at),
    memory.uses > 0 && `recalled ${counted(memory.uses, "time")}`,
  ];
  return (
    <div className="review-statement" role="group" aria-label={label}>
      {label && (
        <small className="row review-label">
          {label} <Standing of={memory} />
        </small>
      )}
      {memory.title && <strong>{memory.title}</strong>}
      <p className="text">{other ? <Contrast text={memory.text} other={other.text} /> : memory.text}</p>
      {memory.observations.map(({ id, text, observed_at }) => (
        <p key={id} className="text">
          <small>{day(observed_at)}</small> {text}
        </p>
      ))}
      <div className="row">
        <small className="grow">
          {about.filter(Boolean).join(" · ")} · <Link to={within(`/memories/${memory.id}`)}>Open</Link>
        </small>
        {children}
      </div>
    </div>
  );
}
