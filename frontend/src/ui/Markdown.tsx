import type { ReactElement } from "react";
import Renderer, { type Components } from "react-markdown";
import gfm from "remark-gfm";

const components: Components = {
  // Fetching an image would tell its host who is reading.
  img: ({ alt }) => <span className="badge">Image{alt && `: ${alt}`}</span>,
  a: ({ href, children }) =>
    /^(https?|mailto):/i.test(href ?? "") ? (
      <a href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  input: ({ checked }) => (checked ? "☑" : "☐"),
  h1: "h2",
};

/** Stored text. HTML in it is shown as it was written. */
export function Markdown({ children }: { children: string }): ReactElement {
  return (
    <div className="prose">
      <Renderer remarkPlugins={[gfm]} components={components}>
        {children}
      </Renderer>
    </div>
  );
}
