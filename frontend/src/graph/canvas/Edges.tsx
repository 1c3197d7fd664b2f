import type { ReactElement } from "react";
import { relationKey, verb, type Entity, type Relation } from "../terms";
import { radius, type Point } from "./layout";

const ROOM_FOR_A_VERB = 64;

type Props = { relations: Relation[]; lit: Relation[]; onScreen: (entity: Entity) => Point };

/** From the rim of the subject's dot to the rim of the object's. */
function course({ subject, object }: Relation, onScreen: Props["onScreen"]) {
  const [from, to] = [onScreen(subject), onScreen(object)];
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const [start, end] = [radius(subject) + 3, Math.hypot(to.x - from.x, to.y - from.y) - radius(object) - 4];
  return {
    start,
    end,
    transform: `translate(${from.x} ${from.y}) rotate(${(angle * 180) / Math.PI})`,
    leftward: to.x < from.x,
  };
}

export function Edges({ relations, lit, onScreen }: Props): ReactElement {
  const pairs = Map.groupBy(lit, ({ subject, object }) => String([subject.id, object.id].sort()));
  return (
    <g aria-hidden>
      {relations.map((relation) => {
        const { start, end, transform } = course(relation, onScreen);
        return (
          end > start && (
            <g key={relationKey(relation)} className={`graph-edge ${lit.includes(relation) ? "lit" : ""}`}>
              <path transform={transform} d={`M${start} 0H${end}`} strokeDasharray={relation.reviewed ? "" : "3 4"} />
              <path transform={transform} d={`M${end - 5} -3l5 3l-5 3`} />
            </g>
          )
        );
      })}
      {[...pairs].map(([pair, between]) => {
        const { start, end, transform, leftward } = course(between[0]!, onScreen);
        const upright = `${transform} translate(${(start + end) / 2}) rotate(${leftward ? 180 : 0})`;
        return (
          end - start > ROOM_FOR_A_VERB && (
            <text key={pair} className="graph-verb" transform={upright} y={-4}>
              {[...new Set(between.map(({ relation }) => verb(relation)))].join(", ")}
            </text>
          )
        );
      })}
    </g>
  );
}
