import type { ReactElement } from "react";
import { Link } from "react-router";
import { Button, Empty, Page } from "../ui";

export function NotFound(): ReactElement {
  return (
    <Page title="Not found">
      <Empty
        title="There is no such page"
        action={
          <Link className="button" to="/memories">
            Go to your memory
          </Link>
        }
      />
    </Page>
  );
}

export function Crashed(): ReactElement {
  return (
    <Page title="Something went wrong">
      <Empty title="This page could not be shown" action={<Button onClick={() => location.reload()}>Reload</Button>}>
        The server may be out of reach, or have just been upgraded.
      </Empty>
    </Page>
  );
}
