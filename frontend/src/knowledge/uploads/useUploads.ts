import { useRef, useState } from "react";
import { refresh, type Schema } from "../../api";
import { send, type Destination } from "./send";

export type Upload = {
  key: number;
  file: File;
  destination: Destination;
  cancel: () => void;
  /** From 0 to 1. Absent while it waits its turn. */
  sent?: number;
  outcome?: Schema<"Uploaded"> | Error;
};

/** Sends files one after another. One that is started with an earlier one's `key` takes its place in the list. */
export function useUploads(): [Upload[], (file: File, destination: Destination, key?: number) => void] {
  const [uploads, setUploads] = useState<Upload[]>([]);
  const queue = useRef(Promise.resolve());
  const count = useRef(0);
  const start = (file: File, destination: Destination, key = ++count.current) => {
    const controller = new AbortController();
    const cancel = () => {
      controller.abort();
      show({ outcome: new Error("Cancelled.") });
    };
    const upload = { key, file, destination, cancel };
    const show = (state: Pick<Upload, "sent" | "outcome">) =>
      setUploads((all) =>
        [...all.filter((one) => one.key !== key), { ...upload, ...state }].sort((one, other) => other.key - one.key),
      );
    show({});
    queue.current = queue.current.then(async () => {
      if (controller.signal.aborted) return;
      const sending = send(file, destination, (sent) => show({ sent }), controller.signal);
      show({ outcome: await sending.catch((error: Error) => error) });
      void refresh();
    });
  };
  return [uploads, start];
}
