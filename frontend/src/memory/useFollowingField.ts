import { useEffect, useRef, type RefObject } from "react";

/** A ref for a field that shows a value from the address. The address lags, so it yields while someone types there. */
export function useFollowingField(value: string): RefObject<HTMLInputElement | null> {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (field.current && field.current !== document.activeElement) field.current.value = value;
  }, [value]);
  return field;
}
