// @ts-check
// The first step of a build. It writes `src/generated` from the OpenAPI document.

import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import openapiTS, { astToString, tsLiteral } from "openapi-typescript";
import ts from "typescript";

/** @typedef {{ $ref?: string, [keyword: string]: unknown }} Schema */
/** @typedef {{ name: string, in: string, required?: boolean, description?: string, schema: Schema }} Parameter */
/** @typedef {{ content?: Record<string, { schema: Schema }> }} Message */
/**
 * @typedef {{ operationId: string, summary: string, tags: string[], parameters?: Parameter[],
 *   requestBody?: Message, responses: Record<string, Message>, "x-repeat": string }} Operation
 */

const PLACEHOLDER = /\{(\w+)\}/g;

const document = JSON.parse(readFileSync("../../docs/openapi.json", "utf8"));

// `Memory` takes the place of `Page_Memory`, since one generic type serves every page.
/** @type {Record<string, Schema>} */
const schemas = {};
for (const [name, schema] of Object.entries(document.components.schemas)) {
  const item = name.split("_")[1];
  if (item) schemas[item] ??= schema.properties.items.items;
  else schemas[name] = schema;
}

/** The type of a schema, which joins `schemas` under `name` unless it is a reference. */
function typeOf(/** @type {Schema} */ schema, /** @type {string} */ name) {
  if (!schema.$ref) {
    if (name in schemas) throw new Error(`two types would be called ${name}`);
    schemas[name] = schema;
  }
  const [outer, item] = (schema.$ref?.split("/").at(-1) ?? name).split("_");
  return item ? `${outer === "Page" ? "Page" : "Items"}<types.${item}>` : `types.${outer}`;
}

function contentType(/** @type {Message} */ { content }, /** @type {string} */ name, /** @type {string} */ raw) {
  const json = content?.["application/json"];
  return json ? typeOf(json.schema, name) : content && raw;
}

/** One type for all of an operation's successes, since a caller is not told the status. */
function replyType(/** @type {Operation} */ { responses }, /** @type {string} */ name) {
  const successes = Object.entries(responses).filter(([status]) => status.startsWith("2"));
  const distinct = new Map(successes.map(([, reply]) => [JSON.stringify(reply.content), reply]));
  return [...distinct.values()].map((reply) => contentType(reply, name, "string") ?? "void").join(" | ") || "void";
}

function querySchema(/** @type {Parameter[]} */ query) {
  const properties = query.map(({ name, schema, description }) => [
    name,
    // The client writes the JSON that this one holds.
    { ...(name === "metadata" ? { type: "object" } : schema), description },
  ]);
  const required = query.filter((one) => one.required).map((one) => one.name);
  return { type: "object", properties: Object.fromEntries(properties), required };
}

function route(/** @type {string} */ method, /** @type {string} */ path, /** @type {Operation} */ operation) {
  const { operationId, parameters = [] } = operation;
  const name = operationId.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const title = name.replace(/^./, (letter) => letter.toUpperCase());
  // In the audit log's routes, `space` is a filter, and holds an id.
  const space = parameters.find((one) => one.name === "space" && !one.schema.$ref);
  const takesKey = parameters.some((one) => one.name === "Idempotency-Key");
  const query = parameters.filter((one) => one.in === "query" && one !== space);
  const inputs = [...path.matchAll(PLACEHOLDER)].map(([, label]) => {
    const isNumber = parameters.some((one) => one.name === label && one.schema.type === "integer");
    return `${label}: ${isNumber ? "number" : "string"}`;
  });
  const fields = [`method: "${method.toUpperCase()}"`, `path: \`${path.replace(PLACEHOLDER, "$${segment($1)}")}\``];
  if (operation.requestBody) {
    inputs.push(`body: ${contentType(operation.requestBody, `${title}Body`, "Uint8Array")}`);
    fields.push("body");
  }
  if (query.length) {
    inputs.push(`query${query.some((one) => one.required) ? "" : "?"}: ${typeOf(querySchema(query), `${title}Query`)}`);
    fields.push("query");
  }
  const reply = replyType(operation, `${title}Reply`);
  if (space) fields.push("takesSpace: true");
  if (takesKey) fields.push("takesKey: true");
  if (reply === "string") fields.push("givesText: true");
  // The compiler refuses a value that is missing or unknown.
  fields.push(`repeat: ${JSON.stringify(operation["x-repeat"] ?? null)}`);
  return `
/** ${operation.summary} */
export function ${name}(${inputs.join(", ")}): ApiRequest<${reply}> {
  return { ${fields.join(", ")} };
}
`;
}

/** Enumerations are open: a later server may know more values. `& {}` keeps an editor's suggestions. */
function openEnum(/** @type {{ enum?: readonly unknown[] }} */ schema) {
  const { factory, SyntaxKind } = ts;
  const anyString = [factory.createKeywordTypeNode(SyntaxKind.StringKeyword), factory.createTypeLiteralNode([])];
  const other = factory.createIntersectionTypeNode(anyString);
  return schema.enum && factory.createUnionTypeNode([...schema.enum.map(tsLiteral), other]);
}

const routes = Object.entries(document.paths).flatMap(([path, operations]) =>
  Object.entries(operations)
    // Those are for browsers, and for callers that have no token yet.
    .filter(([, operation]) => !operation.tags.includes("Sign-in"))
    .map(([method, operation]) => route(method, path, operation)),
);
const components = await openapiTS(JSON.stringify({ ...document, paths: {}, components: { schemas } }), {
  defaultNonNullable: false,
  emptyObjectsUnknown: true,
  transform: openEnum,
});
const files = {
  "schemas.ts": astToString(components),
  "types.ts": [
    'import type { components } from "./schemas.js";\n',
    ...Object.keys(schemas).map((name) => `export type ${name} = components["schemas"]["${name}"];\n`),
  ].join(""),
  "routes.ts": [
    'import { type ApiRequest, type Items, type Page, segment } from "../request.js";\n',
    'import type * as types from "./types.js";\n',
    ...routes,
  ].join(""),
};

rmSync("dist", { recursive: true, force: true });
mkdirSync("src/generated", { recursive: true });
for (const [name, text] of Object.entries(files)) writeFileSync(`src/generated/${name}`, text);
copyFileSync("../../LICENSE", "LICENSE");
