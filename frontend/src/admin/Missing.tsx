import type { ComponentProps, ReactElement } from "react";
import { Empty, Loaded, Page } from "../ui";

type Props = { title: string; parent: [label: string, to: string]; query: ComponentProps<typeof Loaded>["query"] };

/** The page of one item of a list, while the list loads or if the item is not in it. */
export function Missing({ title, parent, query }: Props): ReactElement {
  return (
    <Page title={title} parent={parent}>
      <Loaded query={query}>
        {() => <Empty title="Nothing here">It has been removed, or the address is wrong.</Empty>}
      </Loaded>
    </Page>
  );
}
