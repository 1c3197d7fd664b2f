import { api, data, type Schema } from "../../api";
import { Snippet, type Question } from "../../ui";
import type { Domain } from "./domain";

export function makingSelection({ slug, name }: Domain): Question {
  return {
    title: "Make a selection",
    description: `It names ${name} in the settings of an agent’s run. It outlasts a rename, reveals nothing, and gives no access.`,
    submit: "Make it",
    onSubmit: () => data(api.POST("/v1/domains/{slug}/selections", { params: { path: { slug } } })),
    outcome: ({ selection }: Schema<"Selection">) => <Snippet label="selection">{selection}</Snippet>,
  };
}
