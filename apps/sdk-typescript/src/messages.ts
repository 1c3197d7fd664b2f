import type { SentMessage } from "./generated/types.js";

const ATTACHMENTS: unknown[] = ["image", "image_url", "input_image", "input_audio", "file", "input_file", "document"];

/** Cairn reads only text, and one photograph can make a request too large. What is malformed is left for it to name. */
export function withoutAttachments(messages: readonly SentMessage[]): SentMessage[] {
  if (!Array.isArray(messages)) return messages as SentMessage[];
  return messages.map((message: SentMessage) =>
    message?.content || message?.parts
      ? { ...message, content: lighter(message.content), parts: lighter(message.parts) }
      : message,
  );
}

function lighter(parts: unknown): unknown {
  return Array.isArray(parts) ? parts.filter((part) => !ATTACHMENTS.includes(part?.type)) : parts;
}
