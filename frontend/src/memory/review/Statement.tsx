import type { ReactElement, ReactNode } from "react";
import { Link } from "react-router";
import { useActorName } from "../../api";
import { counted, moment } from "../../ui";
import { dayObserved } from "../days";
import { basis, kindName, Standing, type Memory } from "../labels";
import { useSpace } from "../space";
import { Contrast } from "./Contrast";
import { Whence } from "./Whence";

export function Statement({
  memory,
  other,
  label,
  editor,
  children,
}: {
  memory: Memory;
  other?: Memory;
  label?: string;
  editor?: ReactNode;
  children?: ReactNode;
}): ReactElement {
  const [{ within }, actorName] = [useSpace(), useActorName()];
  const about = [
    kindName(memory.kind),
    actorName(memory.created_by_member, memory.created_by_agent),
    memory.uses > 0 && `recalled ${counted(memory.uses, "time")}`,
  ];
  return (
    <div className="review-statement" role="group" aria-label={label}>
      {label && (
        <small className="row review-label">
          {label} <Standing of={memory} />
        </small>
      )}
      <Whence memory={memory} />
      {memory.title && <strong>{memory.title}</strong>}
      {editor || <p className="text">{other ? <Contrast text={memory.text} other={other.text} /> : memory.text}</p>}
      {memory.observations.map((observation) => (
        <p key={observation.id} className="text">
          <small>{dayObserved(observation)}</small> {observation.text} <small>{basis(observation)}</small>
        </p>
      ))}
      {memory.key && (
        <small className="text">
          Key: <code>{memory.key}</code>
        </small>
      )}
      {memory.expires_at && <small>Expires: {moment(memory.expires_at)}</small>}
      <div className="row">
        <small className="grow">
          {about.filter(Boolean).join(" · ")} · <Link to={within(`/memories/${memory.id}`)}>Open</Link>
        </small>
        {children}
      </div>
    </div>
  );
}
