import { useEffect, useState, type ComponentType } from "react";
import { useSearchParams } from "react-router";

/** State that lives in the address, so that every view can be linked to. Empty is absent. */
export function useParam(name: string): [string, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  const set = (value: string) => {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true, preventScrollReset: true });
  };
  return [params.get(name) ?? "", set];
}

/** The value, once it has stopped changing for a moment. */
export function useSettled<T>(value: T, milliseconds = 150): T {
  const [settled, settle] = useState(value);
  useEffect(() => {
    const timer = setTimeout(settle, milliseconds, value);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}

/** For a route's `lazy`: a screen is the default export of its own file, which loads when it is first shown. */
export function screen(load: () => Promise<{ default: ComponentType }>): () => Promise<{ Component: ComponentType }> {
  return async () => ({ Component: (await load()).default });
}
