/** As a date field holds it, in the local time zone. */
export const dateOf = (time: number | string): string => new Date(time).toLocaleDateString("sv");

function momentOn(date: string, time: string): string | undefined {
  const moment = new Date(`${date}T${time}`);
  return /^[1-9]\d{3}-\d\d-\d\d$/.test(date) && !isNaN(moment.getTime()) ? moment.toISOString() : undefined;
}

/** The first moment of a local day, or nothing if the text is no date. */
export const startOf = (date: string): string | undefined => momentOn(date, "00:00");

export const endOf = (date: string): string | undefined => momentOn(date, "23:59:59.999");

export const DAY = 86_400_000;
