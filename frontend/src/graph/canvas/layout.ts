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
