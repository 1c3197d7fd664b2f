import type { ReactElement } from "react";
import { Link } from "react-router";
import { useGet } from "../../api";
import { documentAddress } from "../../knowledge/domains/domain";
import { MemoryLink } from "../../memory/MemoryLink";
import { useScope } from "../view";

/** What the graph rests on: a memory, or in a domain a document. */
export function Citation({ id }: { id: string }): ReactElement {
  const { domain } = useScope();
  return domain ? <DocumentLink slug={domain} id={id} /> : <MemoryLink id={id} />;
}

function DocumentLink(path: { slug: string; id: string }) {
  const { data, isPending } = useGet("get", "/v1/domains/{slug}/documents/{id}", { params: { path } });
  return (
    <Link className="memory-link" aria-busy={isPending} to={documentAddress(path.slug, path.id)}>
      {data?.title ?? "A document"}
    </Link>
  );
}
