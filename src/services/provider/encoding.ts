import type { AssistantEntry, Image, NoteEntry, ResultEntry, UserEntry } from "../../domain/entries/messages";
import { modelText } from "../../domain/message-text";
import type { Model } from "../../domain/model";

export type Inbound = UserEntry | NoteEntry | ResultEntry;

/** Half of a surrogate pair, as cutting text can leave, makes servers refuse the whole request. */
export function toJson(value: unknown): string {
  const text = JSON.stringify(value);
  if (!text.includes("\\ud")) return text;
  return JSON.stringify(value, (_, item: unknown) => (typeof item === "string" ? item.toWellFormed() : item));
}

/** Array items, each with a comma in front. */
export function items(values: readonly unknown[]): string {
  return values.length === 0 ? "" : `,${toJson(values).slice(1, -1)}`;
}

export interface Content {
  readonly text: string;
  readonly images: readonly Image[];
}

/** The text and images of a message, as far as this model can take them. The text is never blank. */
export function contentOf(message: Inbound, model: Model): Content {
  const written = modelText(message);
  const text = written.trim() ? written : "(no text)";
  const images = message.type === "note" ? [] : (message.images ?? []);
  if (model.images || images.length === 0) return { text, images };
  return { text: `${text}\n(An image was left out: this model cannot see.)`, images: [] };
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}

/** Signatures and the like go back only to where they came from. */
export function isOwn(message: AssistantEntry, model: Model): boolean {
  return message.provider === model.provider && message.model === model.model;
}

/** A model can invent a name that its own server then refuses to see in the history. */
export function wireName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}

export function reasoningText({ parts }: AssistantEntry): string {
  return parts.map((part) => (part.type === "reasoning" ? part.text : "")).join("");
}
