import { useId, useState, type ReactElement } from "react";
import { useGet } from "../../api";
import { options, Section } from "../../ui";
import { Uploader } from "../uploads/Uploader";
import { Migrations } from "./Migrations";

export default function Imports(): ReactElement {
  const [workspace, setWorkspace] = useState("");
  const known = useGet("get", "/v1/workspaces").data?.items ?? [];
  const listId = useId();
  return (
    <>
      <Section
        title="Upload files"
        description="They are brought once, and are yours to edit from then on."
        actions={
          <>
            <input
              aria-label="Workspace"
              placeholder="Workspace (optional)"
              list={listId}
              value={workspace}
              onChange={(event) => setWorkspace(event.target.value)}
            />
            <datalist id={listId}>{options(known.map(({ name }) => name))}</datalist>
          </>
        }
      >
        <Uploader workspace={workspace.trim()} />
      </Section>
      <Migrations />
    </>
  );
}
