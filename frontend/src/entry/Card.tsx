import "./entry.css";
import type { ReactElement, ReactNode } from "react";
import mark from "../mark.svg";

/** The frame of every screen that is shown outside the shell. */
export function Card({ children }: { children: ReactNode }): ReactElement {
  return (
    <main className="entry">
      <div className="row">
        <img src={mark} alt="" width={26} />
        <strong>Cairn</strong>
      </div>
      <div className="card stack">{children}</div>
    </main>
  );
}

export function Heading({
  title,
  tab,
  children,
}: {
  title: ReactNode;
  /** For the browser's tab, where the title is not plain text. */
  tab?: string;
  children?: ReactNode;
}): ReactElement {
  return (
    <header>
      <title>{`${tab ?? title} · Cairn`}</title>
      <h1>{title}</h1>
      {children && <p className="muted">{children}</p>}
    </header>
  );
}
