// How the journeys through domains and sources find and work the controls.
import { expect } from "./support/test.js";

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const link = (scope, name) => scope.getByRole("link", { name, exact: true });
export const tabs = (page) => page.getByRole("navigation", { name: "Domain" }).getByRole("link");
export const openTab = (page, name) => tabs(page).filter({ hasText: name }).click();
export const rows = (page, table) => page.getByRole("table", { name: table, exact: true }).locator("tbody tr");

export async function confirm(page, name) {
  await button(page.getByRole("dialog"), name).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

export async function choose(page, menu, item) {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: item }).click();
}
