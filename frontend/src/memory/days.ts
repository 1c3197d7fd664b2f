/** As a date field holds it, in the local time zone. */
export const dateOf = (time: number | string): string => new Date(time).toLocaleDateString("sv");

/** The last moment of a local day, or nothing if the text is no date. */
export function endOf(date: string): string | undefined {
  const end = new Date(`${date}T23:59:59.999`);
  return /^[1-9]\d{3}-\d\d-\d\d$/.test(date) && !isNaN(end.getTime()) ? end.toISOString() : undefined;
}

export const DAY = 86_400_000;
