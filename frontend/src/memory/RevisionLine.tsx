import type { ReactElement } from "react";
import { useActorName } from "../api";
import { Time, words } from "../ui";
import { REASONS, type Memory } from "./labels";

/** What was done, by whom, why and when. */
export function RevisionLine({ revision }: { revision: Memory }): ReactElement {
  const actorName = useActorName();
  return (
    <p className="muted">
      <strong className="memory-change">{revision.change === "closed" ? "Superseded" : words(revision.change)}</strong>{" "}
      by {actorName(revision.updated_by_member, revision.updated_by_agent)}
      {revision.reason && `, because ${REASONS[revision.reason]}`} · <Time at={revision.updated_at} />
    </p>
  );
}
