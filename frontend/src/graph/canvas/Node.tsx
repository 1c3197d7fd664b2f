import { drag, type D3DragEvent } from "d3-drag";
import { select } from "d3-selection";
import { useEffect, useEffectEvent, useRef, type KeyboardEvent, type ReactElement } from "react";
import type { Entity } from "../terms";
import { label } from "./labels";
import { radius, type Point } from "./layout";

type Props = {
  entity: Entity;
  at: Point;
  selected: boolean;
  faint: boolean;
  labelOffset?: number;
  onSelect: () => void;
  onExpand: () => void;
  onPoint: (id?: string) => void;
  onDrag: (dx: number, dy: number) => void;
};

export function Node({ entity, at, selected, faint, labelOffset, ...on }: Props): ReactElement {
  const element = useRef<SVGGElement>(null);
  const dragged = useEffectEvent(({ dx, dy }: D3DragEvent<SVGGElement, unknown, unknown>) => on.onDrag(dx, dy));
  useEffect(() => {
    const dragging = drag<SVGGElement, unknown>().clickDistance(4);
    select(element.current!).call(dragging.on("drag", (event) => dragged(event)));
  }, []);
  const press = (event: KeyboardEvent) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    on.onSelect();
  };
  const size = radius(entity);
  return (
    <g
      ref={element}
      className={faint ? "graph-node faint" : "graph-node"}
      data-type={entity.type}
      transform={`translate(${at.x} ${at.y})`}
      role="button"
      tabIndex={0}
      aria-label={`${entity.name}, ${entity.type}`}
      aria-pressed={selected}
      onClick={on.onSelect}
      onDoubleClick={on.onExpand}
      onKeyDown={press}
      onPointerEnter={() => on.onPoint(entity.id)}
      onPointerLeave={() => on.onPoint()}
    >
      <circle className="halo" r={size + 5} />
      <circle r={size} />
      {labelOffset && (
        <text y={labelOffset} dy="0.35em">
          {label(entity)}
        </text>
      )}
    </g>
  );
}
