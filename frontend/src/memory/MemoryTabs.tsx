import type { ReactElement, ReactNode } from "react";
import { Page, Tabs } from "../ui";
import "./memory.css";
import { SpacePicker, useSpace } from "./space";

export function MemoryTabs({ actions, children }: { actions?: ReactNode; children: ReactNode }): ReactElement {
  const { within } = useSpace();
  return (
    <Page
      title="Memory"
      description="What you and your agents have stored. It is private to you."
      actions={
        <>
          <SpacePicker />
          {actions}
        </>
      }
    >
      <Tabs
        label="Memory"
        tabs={[
          ["Memories", within("/memories")],
          ["Tags", within("/memories/tags")],
          ["Changes", within("/memories/changes")],
          ["Upkeep", within("/memories/upkeep")],
        ]}
      />
      {children}
    </Page>
  );
}
