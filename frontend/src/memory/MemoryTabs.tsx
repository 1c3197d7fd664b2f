import type { ReactElement, ReactNode } from "react";
import { HOSTED_MEMORY } from "../directory/agents";
import { Page, Tabs } from "../ui";
import "./memory.css";
import { SpacePicker, useSpace, useSpaceAgent } from "./space";

export function MemoryTabs({ actions, children }: { actions?: ReactNode; children: ReactNode }): ReactElement {
  const [{ space, within }, agent] = [useSpace(), useSpaceAgent()];
  const description = space
    ? agent &&
      `What ${agent.name} keeps about you. ${agent.hosted ? HOSTED_MEMORY : "Only you and that agent can read it."}`
    : "What you and your agents have stored. It is private to you.";
  return (
    <Page
      title="Memory"
      description={description}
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
