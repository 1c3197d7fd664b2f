import { Search } from "lucide-react";
import { useEffect, useRef, type ReactElement } from "react";
import { useNavigation } from "react-router";
import { useParam } from "../../ui";
import { useFollowingField } from "../useFollowingField";
import { useKeys } from "../useKeys";
import { TYPING_PAUSE } from "../useRecall";

/** What is typed reaches the address, and so the search, after a pause: every recall is audited. */
export function RecallBox({ unavailable }: { unavailable?: string }): ReactElement {
  const [query, setQuery] = useParam("q");
  const field = useFollowingField(query);
  const timer = useRef<number>(undefined);
  const leaving = useNavigation().location !== undefined;

  useKeys({ "/": () => field.current?.select() });
  useEffect(() => () => clearTimeout(timer.current), [leaving]);

  const search = (text: string) => {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(setQuery, TYPING_PAUSE, text.trim());
  };
  return (
    <div className="memory-search" role="search">
      <Search />
      <input
        ref={field}
        type="search"
        aria-label="Search memories"
        aria-keyshortcuts="/"
        placeholder={unavailable ?? "Search, or ask a question"}
        disabled={Boolean(unavailable)}
        onChange={({ target }) => search(target.value)}
      />
      <kbd aria-hidden>/</kbd>
    </div>
  );
}
