import { select } from "d3-selection";
import { zoom, zoomIdentity, type D3ZoomEvent, type ZoomTransform } from "d3-zoom";
import { useEffectEvent, useLayoutEffect, useState, type RefObject } from "react";
import type { Point } from "./layout";

const MARGIN = { x: 44, y: 40 };
const CLOSEST_FIT = 1.8;

type Camera = { transform: ZoomTransform; fit: () => void; zoomBy: (factor: number) => void };

function span(values: number[]): { middle: number; size: number } {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return { middle: (least + most) / 2, size: most - least };
}

/** Pans and zooms. It takes in all the points when `scene` changes, and when the frame is resized. */
export function useCamera(frame: RefObject<SVGSVGElement | null>, points: Point[], scene: unknown): Camera {
  const [transform, setTransform] = useState(zoomIdentity);
  const [zooming] = useState(() =>
    zoom<SVGSVGElement, unknown>()
      .scaleExtent([0.1, 6])
      .on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => setTransform(event.transform)),
  );
  const fit = () => {
    if (!frame.current || points.length === 0) return;
    const { width, height } = frame.current.getBoundingClientRect();
    const [across, down] = [span(points.map(({ x }) => x)), span(points.map(({ y }) => y))];
    const scale = Math.min(CLOSEST_FIT, (width - 2 * MARGIN.x) / across.size, (height - 2 * MARGIN.y) / down.size);
    const centred = zoomIdentity.translate(width / 2, height / 2).scale(scale);
    zooming.transform(select(frame.current), centred.translate(-across.middle, -down.middle));
  };
  const refit = useEffectEvent(fit);

  useLayoutEffect(() => {
    select(frame.current!).call(zooming).on("dblclick.zoom", null);
    const resizing = new ResizeObserver(() => refit());
    resizing.observe(frame.current!);
    return () => resizing.disconnect();
  }, [frame, zooming]);
  useLayoutEffect(() => refit(), [scene]);

  return { transform, fit, zoomBy: (factor) => zooming.scaleBy(select(frame.current!), factor) };
}
