import "../knowledge.css";
import type { ReactElement } from "react";
import { Outlet, useParams } from "react-router";
import { useGet } from "../../api";
import { Loaded, Page } from "../../ui";

export default function DomainLoader(): ReactElement {
  const query = useGet("get", "/v1/domains/{slug}", { params: { path: { slug: useParams().slug! } } });
  const isClosed = [403, 404].includes(query.error?.status ?? 0);
  if (query.data && !isClosed) return <Outlet key={query.data.id} context={query.data} />;
  return (
    <Page title="Domain" parent={["Knowledge", "/domains"]}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}
