import { useEffect, useRef, type ReactElement } from "react";
import { dateOf, endOf } from "./days";

/** A past date. It is left alone while it is typed in, since half a date has no place in the address. */
export function DateField({ date, onChange }: { date: string; onChange: (date: string) => void }): ReactElement {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (field.current && field.current !== document.activeElement) field.current.value = date;
  }, [date]);
  return (
    <input
      ref={field}
      type="date"
      aria-label="Past date"
      max={dateOf(Date.now())}
      onChange={({ target }) => onChange(endOf(target.value) ? target.value : "")}
    />
  );
}
