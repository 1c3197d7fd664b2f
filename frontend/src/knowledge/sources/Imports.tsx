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
          <label className="row">
            <span className="muted">Workspace</span>
            <input
              placeholder="Optional"
              list={listId}
              value={workspace}
              onChange={(event) => setWorkspace(event.target.value)}
            />
          </label>
        }
      >
        <datalist id={listId}>{options(known.map(({ name }) => name))}</datalist>
        <Uploader workspace={workspace.trim()} />
      </Section>
      <Migrations />
    </>
  );
}
