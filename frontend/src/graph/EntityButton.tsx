import type { ReactElement } from "react";
import { TypeDot, type Entity } from "./terms";
import { useView } from "./view";

/** An entity's name, which opens it in the panel. */
export function EntityButton({ entity }: { entity: Entity }): ReactElement {
  const { go } = useView();
  return (
    <button type="button" className="entity-name" onClick={() => go({ entity: entity.id })}>
      <TypeDot type={entity.type} />
      {entity.name}
    </button>
  );
}
