const folded = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** The rows whose text has every word of the search, whatever their case and accents. */
export function matching<T>(rows: T[], text: (row: T) => string, search: string): T[] {
  const wanted = folded(search).split(/\s+/);
  return rows.filter((row) => {
    const held = folded(text(row));
    return wanted.every((word) => held.includes(word));
  });
}
