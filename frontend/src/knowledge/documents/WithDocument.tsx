import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useParams } from "react-router";
import { Loaded, Page } from "../../ui";
import { domainAddress, useDomain } from "../domains/domain";
import { documentQuery, type Document } from "./document";

type Props = {
  /** Once it is shown, it stays, even if reading it again fails. */
  keepShown?: boolean;
  children: (document: Document) => ReactNode;
};

/** Loads the document that the address names. A page stands in until then. */
export function WithDocument({ keepShown, children }: Props): ReactNode {
  const { name, slug } = useDomain();
  const query = useQuery(documentQuery(slug, useParams().id!));
  if (query.data && (keepShown || !query.error)) return children(query.data);
  return (
    <Page title="Document" parent={[name, domainAddress(slug)]}>
      <Loaded query={{ data: undefined, error: query.error, refetch: query.refetch }}>{() => null}</Loaded>
    </Page>
  );
}
