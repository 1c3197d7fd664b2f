import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import type { Entity } from "../terms";
import type { Drawing } from "./useDrawing";

export type Point = { x: number; y: number };
export type Places = ReadonlyMap<string, Point>;

export const radius = ({ mentions }: Entity): number => Math.min(15, 4 + 2.2 * Math.sqrt(mentions));

/** Settles at once, so nothing drifts under the pointer. Entities start from their former places, and absent ones keep theirs. */
export function arrange({ entities, relations }: Drawing, former: Places): Places {
  const nodes = entities.map(({ id }) => ({ id, x: NaN, y: NaN, ...former.get(id) }));
  const links = relations.map(({ subject, object }) => ({ source: subject.id, target: object.id }));
  forceSimulation(nodes)
    .force(
      "links",
      forceLink<(typeof nodes)[number], (typeof links)[number]>(links)
        .id(({ id }) => id)
        .distance(80),
    )
    .force("spread", forceManyBody().strength(-520))
    .force("x", forceX().strength(0.07))
    .force("y", forceY().strength(0.09))
    .stop()
    .tick(200)
    // Only now, since dots that cannot pass one another stay tangled.
    .force("room", forceCollide(42))
    .alpha(0.3)
    .tick(150);
  return new Map([...former, ...nodes.map(({ id, x, y }) => [id, { x, y }] as const)]);
}

const [LETTER_WIDTH, LINE_HEIGHT, LONGEST_LABEL] = [6.6, 15, 24];

export const label = ({ name }: Entity): string =>
  [...name].length > LONGEST_LABEL ? `${[...name].slice(0, LONGEST_LABEL - 1).join("")}…` : name;

/** Of labels that would overlap, only the first is written. Zooming in makes room for the others. */
export function withRoomForLabel(entities: Entity[], onScreen: (entity: Entity) => Point): Set<string> {
  const written: (Point & { id: string; reach: number })[] = [];
  for (const entity of entities) {
    const { x, y } = onScreen(entity);
    const box = { id: entity.id, x, y: y + radius(entity), reach: (label(entity).length * LETTER_WIDTH) / 2 };
    const overlaps = (other: typeof box) =>
      Math.abs(other.x - box.x) < other.reach + box.reach && Math.abs(other.y - box.y) < LINE_HEIGHT;
    if (!written.some(overlaps)) written.push(box);
  }
  return new Set(written.map(({ id }) => id));
}
