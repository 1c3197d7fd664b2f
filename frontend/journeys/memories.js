// What the journeys through memory and the graph share.
export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
export const remember = (who, text, more) => who.api("POST", "/v1/memories", { text, ...more });
export const read = (who, { id }) => who.api("GET", `/v1/memories/${id}`);

export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const listed = (page, name) => page.getByRole("list", { name, exact: true }).getByRole("listitem");
