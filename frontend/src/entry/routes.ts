import type { RouteObject } from "react-router";
import { screen } from "../ui";

export const routes: RouteObject[] = [
  { path: "sign-in", lazy: screen(() => import("./SignIn")) },
  { path: "join", lazy: screen(() => import("./Join")) },
  { path: "device", lazy: screen(() => import("./Device")) },
  { path: "oauth/:organization?/authorize", lazy: screen(() => import("./Consent")) },
];
