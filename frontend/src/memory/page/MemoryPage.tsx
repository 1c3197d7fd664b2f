import type { ReactElement } from "react";
import { Link, useParams } from "react-router";
import { useActorName } from "../../api";
import { counted, day, Facts, Loaded, moment, Page, Time, useParam, words } from "../../ui";
import { Markdown } from "../../ui/Markdown";
import { dayObserved } from "../days";
import { Commit, kindName, localFiles, Standing, type Memory } from "../labels";
import "../memory.css";
import { useMemory } from "../reading";
import { useSpace } from "../space";
import { Actions } from "./Actions";
import { Confidence } from "./Confidence";
import { Editor } from "./Editor";
import { Layer } from "./Layer";
import { Links } from "./Links";
import { Notices } from "./Notices";
import { Observations } from "./Observations";
import "./page.css";
import { Provenance } from "./Provenance";
import { Receipts } from "./Receipts";
import { Revisions, useRevisions } from "./Revisions";

export default function MemoryPage(): ReactElement {
  const { id = "" } = useParams();
  const query = useMemory(id);
  const parent: [string, string] = ["Memory", useSpace().within("/memories")];
  if (query.data && (query.error as { status?: number } | null)?.status !== 404)
    return <Shown key={id} memory={query.data} parent={parent} />;
  return (
    <Page title="Memory" parent={parent}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}

function Shown({ memory, parent }: { memory: Memory; parent: [string, string] }) {
  const [edit, setEdit] = useParam("edit");
  const revisions = useRevisions(memory.id);
  const editable = !memory.connection_id && !memory.forgotten_at;
  // An open editor stays if the memory is forgotten meanwhile, so that no typing is lost.
  const editing = Boolean(edit) && !memory.connection_id;
  const actions = !editing && <Actions memory={memory} onEdit={editable ? () => setEdit("1") : undefined} />;
  return (
    <Page title={memory.title ?? kindName(memory.kind)} parent={parent} actions={actions}>
      <Notices memory={memory} />
      <div className="memory-page">
        <div className="memory-text">
          {editing ? (
            <Editor memory={memory} onClose={() => setEdit("")} />
          ) : memory.origin ? (
            <Markdown>{memory.text}</Markdown>
          ) : (
            <p className="text">{memory.text}</p>
          )}
        </div>
        <aside aria-label="About this memory">
          <About memory={memory} />
          {!memory.origin && !memory.forgotten_at && <Confidence memory={memory} revisions={revisions.data ?? []} />}
          <Receipts memory={memory} />
        </aside>
        <div className="memory-sections">
          <Observations memory={memory} editable={editable} />
          {!memory.forgotten_at && <Links memory={memory} />}
          {!memory.origin && !memory.forgotten_at && <Layer memory={memory} />}
          <Provenance id={memory.id} />
          <Revisions revisions={revisions} />
        </div>
      </div>
    </Page>
  );
}

function About({ memory }: { memory: Memory }) {
  const [{ within }, actorName] = [useSpace(), useActorName()];
  const filtered = (name: string, value: string) => (
    <Link key={value} className="badge" to={within("/memories", { [name]: value })}>
      {value}
    </Link>
  );
  const tags = [...new Set([...memory.tags, ...memory.extracted_tags])];
  // The files are shown with its provenance, and the rest of `local` is the migration's bookkeeping.
  const own = Object.entries(memory.metadata).filter(([name]) => name !== "local" || localFiles(memory).length === 0);
  const details = own.map(([name, value]) => (
    <div key={name}>
      {words(name)}: {typeof value === "string" ? value : JSON.stringify(value)}
    </div>
  ));
  const { origin } = memory;
  return (
    <>
      <div className="row memory-standing">
        <Standing of={memory} />
      </div>
      <Facts
        facts={{
          Kind: kindName(memory.kind),
          Key: memory.key && <code className="text">{memory.key}</code>,
          Workspace: memory.workspace && filtered("workspace", memory.workspace),
          Commit: memory.commit && <Commit id={memory.commit} />,
          Tags: tags.length > 0 && <span className="row">{tags.map((tag) => filtered("tag", tag))}</span>,
          "True since": dayObserved(memory),
          "True until": memory.valid_until && day(memory.valid_until),
          Expires: memory.expires_at && moment(memory.expires_at),
          Stored: (
            <>
              <Time at={memory.created_at} /> by {actorName(memory.created_by_member, memory.created_by_agent)}
            </>
          ),
          From:
            origin && /^https?:\/\//i.test(origin) ? (
              <a href={origin} target="_blank" rel="noreferrer">
                {origin}
              </a>
            ) : (
              origin
            ),
          Thread: memory.thread,
          Recalled: memory.uses > 0 && counted(memory.uses, "time"),
          Details: details.length > 0 && details,
        }}
      />
    </>
  );
}
