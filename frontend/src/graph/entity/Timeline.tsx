import type { ReactElement } from "react";
import type { Schema } from "../../api";
import { useFirstRows } from "../../directory/useFirstRows";
import { Badge, day, Loaded, words } from "../../ui";
import { useTimeline } from "../reading";
import { relationKey, sentence, type Entity } from "../terms";
import { Citation } from "./Citation";

export function Timeline({ entity }: { entity: Entity }): ReactElement {
  return (
    <Loaded query={useTimeline(entity.id)} empty={<p className="muted">Nothing mentions it.</p>}>
      {({ items }) => <Days events={items} />}
    </Loaded>
  );
}

function Days({ events }: { events: Schema<"EntityEvent">[] }) {
  const [latest, more] = useFirstRows(events.toReversed(), 20);
  return (
    <>
      <ol className="thread" aria-label="Timeline">
        {[...Map.groupBy(latest, ({ at }) => day(at))].map(([date, onThatDay]) => (
          <li key={date}>
            <small>{date}</small>
            {onThatDay.map(({ at, event, relation, memory_id }) => (
              <p key={[at, event, relation ? relationKey(relation) : memory_id].join()}>
                {relation ? (
                  <>
                    <Badge tone={event === "began" ? "good" : "warn"}>{words(event)}</Badge> {sentence(relation)}
                  </>
                ) : (
                  memory_id && <Citation id={memory_id} />
                )}
              </p>
            ))}
          </li>
        ))}
      </ol>
      {more}
    </>
  );
}
