import { useMutation } from "@tanstack/react-query";
import { useDeferredValue, useEffect, useEffectEvent, useRef, type ReactElement } from "react";
import { Link, useNavigate } from "react-router";
import { ApiError, queries, useActorName, useMe } from "../../api";
import { Button, Checkbox, Input, Notice, Page, toast, useDialog, useParam } from "../../ui";
import { documentQuery, type Document } from "../documents/document";
import { DocumentText } from "../documents/DocumentText";
import { documentAddress, domainAddress, useDomain } from "../domains/domain";
import { Conflicts } from "./Conflicts";
import { draftKey, keepDraft, savedAs, UNWRITTEN } from "./draft";
import { LeaveGuard } from "./LeaveGuard";
import { MarkdownInput } from "./MarkdownInput";
import type { Choice, Merge } from "./merge";
import { save } from "./save";
import { useDraft } from "./useDraft";

type Request = { thenClose: boolean; asNew?: boolean };

/** Without a document, it writes a new one. */
export function Editor({ document }: { document?: Document }): ReactElement {
  const { id: domainId, slug, name } = useDomain();
  const { member } = useMe();
  const navigate = useNavigate();
  const nameOf = useActorName();
  const [dialog, ask] = useDialog();
  const [preview, setPreview] = useParam("preview");
  const drafting = useDraft(draftKey(member.id, document?.id ?? domainId), document ? savedAs(document) : UNWRITTEN);
  const { draft, change } = drafting;
  const previewed = useDeferredValue(draft);
  const previewPane = useRef<HTMLElement>(null);
  const scrollPreview = (share: number) => {
    const pane = previewPane.current;
    pane?.scrollTo({ top: share * (pane.scrollHeight - pane.clientHeight) });
  };
  const back = document ? documentAddress(slug, document.id) : domainAddress(slug);

  const saving = useMutation({
    mutationFn: ({ asNew }: Request) => save(drafting, slug, asNew ? undefined : document?.id),
    // Offline, it should say so and not wait in silence.
    networkMode: "always",
    async onSuccess(outcome, request) {
      if ("unsettled" in outcome) return askToSettle(outcome.unsettled, request);
      const { stored, mergedWith } = outcome;
      toast(mergedWith ? `Saved, together with changes by ${nameOf(mergedWith)}.` : "Saved.");
      const { queryKey } = documentQuery(slug, stored.id);
      // A read that began before the save would put the older text back on the screen.
      await queries.cancelQueries({ queryKey });
      queries.setQueryData(queryKey, stored);
      const [closes, isNew] = [request.thenClose && !drafting.hasChanges(), stored.id !== document?.id];
      if (isNew) {
        keepDraft(draftKey(member.id, stored.id), drafting.latest());
        drafting.discard();
      }
      if (closes || isNew) void navigate(documentAddress(slug, stored.id) + (closes ? "" : "/edit"), { replace: true });
    },
  });
  const start = (request: Request) => !saving.isPending && saving.mutate(request);

  function askToSettle({ theirs, conflicts, settle }: Merge, request: Request): void {
    ask({
      title: "You both changed the same lines",
      description: `${nameOf(theirs.by)} saved while you were editing. Choose what stays; all other changes are combined.`,
      children: <Conflicts conflicts={conflicts} />,
      submit: "Save",
      async onSubmit(values) {
        change(settle(({ name }) => values.text(name) as Choice));
        saving.mutate(request);
      },
    });
  }

  useSaveShortcut(() => !dialog && drafting.hasChanges() && start({ thenClose: false }));

  const isGone = document && saving.error instanceof ApiError && saving.error.status === 404;
  return (
    <Page
      wide
      title={document ? "Edit document" : "New document"}
      parent={[document ? draft.base.title : name, back]}
      actions={
        <>
          <small role="status">{saving.isPending ? "Saving…" : drafting.hasChanges() && "Unsaved changes"}</small>
          <Link className="button" to={back}>
            Close
          </Link>
          <Button look="primary" aria-disabled={saving.isPending} onClick={() => start({ thenClose: true })}>
            Save
          </Button>
        </>
      }
    >
      {isGone ? (
        <Notice tone="bad">
          The document was removed while you were editing. Your text is still here.
          <Button onClick={() => start({ thenClose: true, asNew: true })}>Save as a new document</Button>
        </Notice>
      ) : (
        saving.error && <Notice tone="bad">Not saved. {saving.error.message}</Notice>
      )}
      {drafting.recovered && drafting.hasChanges() && (
        <Notice tone="accent">
          Your unsaved changes were kept.
          <Button onClick={drafting.discard}>Discard them</Button>
        </Notice>
      )}
      {!drafting.kept && <Notice tone="warn">The browser cannot keep this draft. Save before you reload.</Notice>}
      <div className="stack">
        <Input
          label="Title"
          maxLength={500}
          autoFocus={!document}
          value={draft.title}
          onChange={(event) => change({ title: event.target.value })}
        />
        <div className="row">
          <small className="grow">
            <kbd>{/Mac/.test(navigator.userAgent) ? "⌘ S" : "Ctrl S"}</kbd> saves
          </small>
          <Checkbox
            label="Markdown"
            checked={draft.format === "markdown"}
            onChange={(event) => change({ format: event.target.checked ? "markdown" : "text" })}
          />
          <Button className="button pressable" aria-pressed={!preview} onClick={() => setPreview(preview ? "" : "off")}>
            Preview
          </Button>
        </div>
        <div className="editor-panes">
          <MarkdownInput
            value={draft.text}
            onChange={(text) => change({ text })}
            onScroll={scrollPreview}
            autoFocus={Boolean(document)}
          />
          {!preview && (
            <section ref={previewPane} className="card" aria-label="Preview" tabIndex={0}>
              {!previewed.text.trim() && <p className="muted">The preview appears here.</p>}
              <DocumentText title={previewed.title} text={previewed.text} format={previewed.format} />
            </section>
          )}
        </div>
      </div>
      {dialog}
      <LeaveGuard {...drafting} />
    </Page>
  );
}

function useSaveShortcut(onSave: () => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.metaKey || event.ctrlKey) || event.key !== "s") return;
    event.preventDefault();
    onSave();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
