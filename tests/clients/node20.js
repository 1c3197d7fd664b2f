// Lets the conformance suite load on Node 20. It imports fs.globSync, which came in Node 22, for reports that we do not ask for.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

const FS = `export * from "node:fs"; export { default } from "node:fs";
  export function globSync() { throw new Error("globSync needs Node 22"); }`;

export function resolve(specifier, context, next) {
  const fromSuite = /^(node:)?fs$/.test(specifier) && context.parentURL?.includes("/conformance/");
  return next(fromSuite ? `data:text/javascript,${encodeURIComponent(FS)}` : specifier, context);
}

if (isMainThread) register(import.meta.url);
