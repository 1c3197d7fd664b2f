import { useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { api, usePages, type Pages } from "../../api";
import { Loaded, More, Section } from "../../ui";
import { Changes } from "../Changes";
import { opening, type Memory } from "../labels";
import { wholeText } from "../reading";
import { RevisionLine } from "../RevisionLine";
import { useSpace } from "../space";

export function useRevisions(id: string): Pages<Memory> {
  const { space } = useSpace();
  return usePages(["revisions", space, id], (cursor) =>
    api.GET("/v1/memories/{id}/timeline", { params: { path: { id }, query: { space, cursor, limit: 20 } } }),
  );
}

export function Revisions({ revisions }: { revisions: Pages<Memory> }): ReactElement {
  return (
    <Section title="History">
      <Loaded query={revisions}>
        {(all) => (
          <ol className="thread">
            {all.map((revision, place) => {
              const before = all[place + 1];
              // The last one waits for the next page, which has what it is compared with.
              if (!before && revisions.hasNextPage) return null;
              return (
                <li key={revision.revision}>
                  <RevisionLine revision={revision} />
                  {before ? (
                    <Difference before={before} after={revision} />
                  ) : (
                    <p className="text">{opening(revision.text, 300)}</p>
                  )}
                </li>
              );
            })}
          </ol>
        )}
      </Loaded>
      <More pages={revisions} />
    </Section>
  );
}

function Difference({ before, after }: { before: Memory; after: Memory }) {
  const { space } = useSpace();
  const mayBeReworded = ["edited", "undone"].includes(after.change) && !before.forgotten_at && !after.forgotten_at;
  const { data: [was, is] = [before.text, after.text] } = useQuery({
    queryKey: ["whole texts", space, after.id, after.revision],
    queryFn: () => Promise.all([wholeText(before, space), wholeText(after, space)]),
    enabled: mayBeReworded,
    staleTime: "static",
  });
  return <Changes before={{ ...before, text: was }} after={{ ...after, text: is }} />;
}
