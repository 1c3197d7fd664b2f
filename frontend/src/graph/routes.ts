import type { RouteObject } from "react-router";
import { screen } from "../ui";

export const routes: RouteObject[] = [
  { path: "graph", lazy: screen(() => import("./Graph")) },
  { path: "traces", lazy: screen(() => import("./traces/Traces")) },
  { path: "traces/:id", lazy: screen(() => import("./traces/TracePage")) },
];
