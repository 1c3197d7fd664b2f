import { ApiError, csrfToken, queries, SESSION_KEY, type Schema } from "../../api";

export type Destination = { domain?: string; workspace?: string; dates?: Schema<"DateOrder"> };

const LARGEST_FILE = 20 * 2 ** 20;

/** It uses XMLHttpRequest, because `fetch` does not tell how much has been sent. */
export function send(
  file: File,
  destination: Destination,
  onProgress: (share: number) => void,
  signal: AbortSignal,
): Promise<Schema<"Uploaded">> {
  return new Promise((resolve, reject) => {
    if (file.size > LARGEST_FILE) return reject(new Error("It is larger than 20 MiB."));
    const query = Object.entries({ name: file.name, ...destination }).filter(([, value]) => value);
    const request = new XMLHttpRequest();
    request.open("POST", `/v1/files?${new URLSearchParams(query)}`);
    request.setRequestHeader("X-CSRF-Token", csrfToken());
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 1);
    request.onabort = () => reject(new Error("Cancelled."));
    request.onerror = () => reject(new ApiError({}));
    request.onload = () => {
      if (request.status === 401) void queries.invalidateQueries({ queryKey: SESSION_KEY });
      if (request.status < 300) resolve(request.response);
      else reject(new ApiError(request.response ?? { status: request.status }));
    };
    signal.addEventListener("abort", () => request.abort());
    onProgress(0);
    request.send(file);
  });
}
