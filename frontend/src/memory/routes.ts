import type { RouteObject } from "react-router";
import { screen } from "../ui";

export const routes: RouteObject[] = [
  { index: true, element: null },
  { path: "memories", lazy: screen(() => import("./list/Memories")) },
  { path: "memories/:id", lazy: screen(() => import("./page/MemoryPage")) },
  { path: "review", lazy: screen(() => import("./review/Review")) },
];
