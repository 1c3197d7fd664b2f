let last: Promise<unknown> = Promise.resolve();
let waiting = 0;

const warn = (event: Event) => event.preventDefault();

/** Sends requests one at a time and in order, also after the inbox has been left. Closing the tab meanwhile asks first. */
export function send<T>(request: () => Promise<T>): Promise<T> {
  if (waiting++ === 0) addEventListener("beforeunload", warn);
  const reply = last.then(request).finally(() => {
    if (--waiting === 0) removeEventListener("beforeunload", warn);
  });
  last = reply.catch(() => undefined);
  return reply;
}

export async function allSent(): Promise<void> {
  while (waiting > 0) await last;
}
