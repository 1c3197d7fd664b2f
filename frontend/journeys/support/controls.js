// How journeys find and work the console's controls.
import { expect } from "./test.js";

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const link = (scope, name) => scope.getByRole("link", { name, exact: true });
export const heading = (scope, name) => scope.getByRole("heading", { name, exact: true });
export const rows = (page, table) => page.getByRole("table", { name: table, exact: true }).locator("tbody tr");

/** Submits the dialog, and waits until it has closed. */
export async function confirm(page, name) {
  await button(page.getByRole("dialog"), name).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

export async function choose(page, menu, item) {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: item }).click();
}

export const field = (scope, name) => scope.getByLabel(name, { exact: true });
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const snippet = (scope, name) => scope.getByRole("group", { name, exact: true });
export const listed = (page, name) => page.getByRole("list", { name, exact: true }).getByRole("listitem");
export const alert = (page) => page.getByRole("alert");
