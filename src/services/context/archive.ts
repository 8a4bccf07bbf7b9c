import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CompactionEntry } from "../../domain/entries/compaction";
import type { Message } from "../../domain/entries/messages";
import type { Entry } from "../../domain/entry";
import { answerText, callsOf, modelText } from "../../domain/message-text";
import { liveEntries, Transcript } from "../../domain/transcript";
import type { Project } from "../project/project";
import { survivors } from "./plan";

type Places = Project["Service"];

/** What one compaction took out, as text that the model can search and read. */
export interface Archive {
  readonly text: string;
  /** The first and last line of each message's content. */
  readonly lines: ReadonlyMap<Message, readonly [number, number]>;
}

export function archiveOf(
  messages: readonly Message[],
  cut: { readonly keepFrom: number; readonly fold: boolean; readonly moved: ReadonlySet<number> },
): Archive {
  const staying = new Set(cut.fold ? survivors(messages, cut.keepFrom) : messages);
  const lines = new Map<Message, [number, number]>();
  const pieces: string[] = [];
  let line = 0;
  for (const message of messages) {
    if (staying.has(message) && !cut.moved.has(message.seq)) continue;
    const content = contentOf(message).replace(/\n$/, "");
    const title = message.type === "tool_result" ? `${message.tool} ${message.summary}` : message.type;
    pieces.push(`=== ${title.replace(/\s+/g, " ")}\n${content}\n`);
    lines.set(message, [line + 2, (line += 1 + content.split("\n").length)]);
  }
  return { text: pieces.join(""), lines };
}

function contentOf(message: Message): string {
  if (message.type !== "assistant") return modelText(message);
  const calls = callsOf(message).map((call) => `${call.name} ${call.arguments}`);
  return [answerText(message), ...calls].filter(Boolean).join("\n");
}

/** False when the project cannot be written. The log still holds everything. */
export function saveArchive(project: Places, file: string, { text }: Archive): boolean {
  try {
    writeFileSync(project.statePath("context", file), text, { mode: 0o600 });
    return true;
  } catch {
    return false;
  }
}

/** Writes again from the log what `/clear` or `git clean` removed, or what another checkout never had. */
export function restoreArchives(project: Places, entries: readonly Entry[]): void {
  const isMissing = (entry: Entry): entry is CompactionEntry & { readonly file: string } =>
    entry.type === "compaction" &&
    /^[\w-]+\/[\w-]+\.txt$/.test(entry.file ?? "") &&
    !existsSync(join(project.projectFolder, "context", entry.file ?? ""));
  const live = liveEntries(entries);
  if (!live.some(isMissing)) return;
  const transcript = new Transcript();
  for (const entry of live) {
    if (isMissing(entry)) {
      const moved = new Set(entry.replaced.map(({ seq }) => seq));
      const cut = { keepFrom: entry.keepFrom, fold: entry.text !== undefined, moved };
      saveArchive(project, entry.file, archiveOf(transcript.messages, cut));
    }
    transcript.apply(entry);
  }
}
