import type { ReactElement, ReactNode } from "react";
import { Button } from "./controls";

export function Empty({
  title,
  children,
  action,
}: {
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}): ReactElement {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {action}
    </div>
  );
}

export function Loading(): ReactElement {
  return (
    <div className="loading" role="status" aria-busy aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

type Query<T> = { data: T | undefined; error: unknown; refetch: () => unknown };

/** A query's data, or else its loading, error or empty state. It is empty if it, or its `items`, is an empty list. */
export function Loaded<T>({
  query,
  empty,
  children,
}: {
  query: Query<T>;
  empty?: ReactNode;
  children: (data: T) => ReactNode;
}): ReactNode {
  const { data, error } = query;
  const status = (error as { status?: number } | null)?.status;
  if (status === 404 || status === 403) {
    return (
      <div role="alert">
        <Empty title={status === 404 ? "Nothing here" : "This is not open to you"}>{(error as Error).message}</Empty>
      </div>
    );
  }
  if (data === undefined) {
    const retry = <Button onClick={() => query.refetch()}>Try again</Button>;
    return error ? (
      <div role="alert">
        <Empty title="This did not load" action={retry}>
          {(error as Error).message}
        </Empty>
      </div>
    ) : (
      <Loading />
    );
  }
  const list = Array.isArray(data) ? data : (data as { items?: unknown[] } | null)?.items;
  return empty && list?.length === 0 ? empty : children(data);
}
