import "../knowledge.css";
import type { ReactElement } from "react";
import { Outlet } from "react-router";
import { Page, Tabs } from "../../ui";

export default function OwnSources(): ReactElement {
  return (
    <Page title="Sources" description="What feeds your private memory. Only you and your agents read it.">
      <Tabs
        label="Sources"
        tabs={[
          ["Connected", "/sources"],
          ["Imports", "/sources/imports"],
          ["Conversations", "/sources/conversations"],
        ]}
      />
      <Outlet />
    </Page>
  );
}
