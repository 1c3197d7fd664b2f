// `check` runs this once for each way of installing the package.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { cairn, unique } from "./support.js";

test("the installed package stores and recalls", async () => {
  const workspace = unique();
  const { id } = await cairn.store({ text: `Releases of ${workspace} are signed.`, workspace });
  const { items } = await cairn.recall({ query: `Are releases of ${workspace} signed?`, workspace });
  assert.equal(items[0]?.id, id);
});

test("npm reports the version that it installed", () => {
  const version = (file: string | URL) => JSON.parse(readFileSync(file, "utf8")).version;
  const own = new URL("../package.json", import.meta.resolve("cairn-memory"));
  assert.equal(version("node_modules/cairn-memory/package.json"), version(own));
});
