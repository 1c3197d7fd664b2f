import type { ReactElement } from "react";

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const dayFormat = new Intl.DateTimeFormat("en", { dateStyle: "medium" });
const fullFormat = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

/** A bare date is that day in every time zone. */
export const day = (time: string | number): string =>
  dayFormat.format(new Date(/^\d{4}-\d\d-\d\d$/.test(String(time)) ? `${time}T12:00` : time));

export const moment = (time: string): string => fullFormat.format(new Date(time));

/** From now if it is within a week, and otherwise its day. */
export function Time({ at }: { at: string }): ReactElement {
  const minutes = Math.trunc((Date.parse(at) - Date.now()) / 60_000);
  const distance = Math.abs(minutes);
  const [size, unit] =
    distance < 60 ? ([1, "minute"] as const) : distance < 1440 ? ([60, "hour"] as const) : ([1440, "day"] as const);
  const text =
    distance === 0 ? "just now" : distance < 7 * 1440 ? relative.format(Math.round(minutes / size), unit) : day(at);
  return (
    <time dateTime={at} title={moment(at)}>
      {text}
    </time>
  );
}

export const counted = (count: number, one: string, several = `${one}s`): string =>
  `${count.toLocaleString("en")} ${count === 1 ? one : several}`;

/** One of the API's fixed words, for people: `access_ended` becomes "Access ended". */
export const words = (name: string): string => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

export function bytes(count: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${Number((count / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}
