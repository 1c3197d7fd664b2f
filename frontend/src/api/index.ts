export * from "./client";
export * from "./hooks";
export * from "./session";
