import type { ReactElement } from "react";
import { Outlet } from "react-router";
import { Page, Tabs } from "../../ui";

export default function People(): ReactElement {
  return (
    <Page title="People" description="Who belongs to the organization. No role can read another member’s memory.">
      <Tabs
        label="People"
        tabs={[
          ["Members", "/admin/people"],
          ["Groups", "/admin/people/groups"],
          ["Invitations", "/admin/people/invitations"],
          ["Service accounts", "/admin/people/service-accounts"],
        ]}
      />
      <Outlet />
    </Page>
  );
}
