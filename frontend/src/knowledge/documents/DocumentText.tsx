import { memo, type ReactElement } from "react";
import { Markdown } from "../../ui/Markdown";
import type { Document } from "./document";

export const DocumentText = memo(function DocumentText({
  title,
  text,
  format,
}: Pick<Document, "title" | "text" | "format">): ReactElement {
  if (format === "text") return <p className="text document-text">{text}</p>;
  // Files often open with their title, which the page shows already.
  const body = (text ?? "").replace(/^# (.*)\n/, (line, heading: string) => (heading.trim() === title ? "" : line));
  return (
    <div className="document-text">
      <Markdown>{body}</Markdown>
    </div>
  );
});
