import type { ReactElement } from "react";
import { counted, Loaded } from "../ui";
import { EntityButton } from "./EntityButton";
import { useEntitiesNamed } from "./reading";

/** It holds the panel's place, so that the first click of a double-click does not move the drawing. */
export function Starters(): ReactElement {
  return (
    <aside className="card stack entity" aria-label="Most mentioned">
      <h2>Most mentioned</h2>
      <Loaded query={useEntitiesNamed("")}>
        {({ items }) => (
          <ul className="plain-list">
            {items.map((entity) => (
              <li key={entity.id} className="row">
                <span className="grow">
                  <EntityButton entity={entity} />
                </span>
                <small>{counted(entity.mentions, "mention")}</small>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <small>
        Choose a dot to read about it, or double-click it to draw its neighbours. The slider goes back in time.
      </small>
    </aside>
  );
}
