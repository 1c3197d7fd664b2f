import type { ReactElement } from "react";
import { useParams } from "react-router";
import { Empty, Page } from "../../ui";
import { isEditable } from "../documents/document";
import { WithDocument } from "../documents/WithDocument";
import { domainAddress, useDomain } from "../domains/domain";
import { Editor } from "./Editor";

export default function EditorPage(): ReactElement {
  const domain = useDomain();
  const { id } = useParams();
  const readOnly = (
    <Page title="Read-only" parent={[domain.name, domainAddress(domain.slug)]}>
      <Empty title="This is not open to you">
        {domain.can_write ? "It is edited in the source that it comes from." : "It is for the domain’s editors."}
      </Empty>
    </Page>
  );
  if (!id) return domain.can_write ? <Editor /> : readOnly;
  return (
    <WithDocument keepShown>
      {(document) => (isEditable(domain, document) ? <Editor key={id} document={document} /> : readOnly)}
    </WithDocument>
  );
}
