// Setting a scene of memories, and reading one back.
export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
export const remember = (who, text, more) => who.api("POST", "/v1/memories", { text, ...more });
export const read = (who, { id }) => who.api("GET", `/v1/memories/${id}`);
