import "./admin.css";
import type { ReactElement } from "react";
import { Link, Outlet } from "react-router";
import { useMe } from "../api";
import { Empty, Page } from "../ui";

/** No admin screen is mounted for a plain member, so none of them asks for what would be refused. */
export default function Gate(): ReactElement {
  const { isAdmin, organization } = useMe();
  if (isAdmin) return <Outlet />;
  const back = (
    <Link className="button" to="/memories">
      Go to your memory
    </Link>
  );
  return (
    <Page title="Admin">
      <Empty title="This is not open to you" action={back}>
        Only the admins and owners of {organization.name} manage its people, agents and settings.
      </Empty>
    </Page>
  );
}
