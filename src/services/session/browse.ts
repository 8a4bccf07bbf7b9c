import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import type { Entry, EntryOf } from "../../domain/entry";
import { parseJson } from "../../domain/json";
import { localDate } from "../../domain/local-date";
import { answerText } from "../../domain/message-text";
import { inert, oneLine } from "../../domain/plain-text";
import type { Project } from "../project/project";
import { listSessions, type StoredSession } from "./locate";

const TITLE_LENGTH = 70;
/** The first message comes after the prefix and the instructions. Its text comes before its attachments. */
const HEAD_BYTES = [8 * 1024, 128 * 1024, 8 * 2 ** 20];
const FIRST_MESSAGE = Buffer.from('"type":"user"');
const TEXT_START = /"text":("(?:[^"\\]|\\u[0-9a-f]{4}|\\[^u]){0,300})/;

export interface ListedSession extends StoredSession {
  /** The start of the user's first message. */
  readonly title: string;
}

/** The project's sessions, the most recently used first. Only the start of each log is read. */
export function recentSessions(project: Project["Service"], most: number): ListedSession[] {
  return listSessions(project)
    .slice(0, most)
    .map((session) => ({ ...session, title: titleOf(session.path) }));
}

function titleOf(path: string): string {
  for (const size of HEAD_BYTES) {
    const head = readHead(path, size);
    const at = head.indexOf(FIRST_MESSAGE);
    const whole = head.length < size;
    if (at >= 0 && (whole || at + 2048 <= size)) {
      const literal = TEXT_START.exec(head.toString("utf8", at, at + 2048))?.[1];
      return oneLine(inert(String(parseJson(`${literal}"`) ?? "")), TITLE_LENGTH) || "(no text)";
    }
    if (whole) break;
  }
  return "(no message)";
}

/** A log that another process has just deleted reads as empty. */
function readHead(path: string, size: number): Buffer {
  const head = Buffer.allocUnsafe(size);
  let fd: number | undefined;
  try {
    return head.subarray(0, readSync((fd = openSync(path, "r")), head, 0, size, 0));
  } catch {
    return head.subarray(0, 0);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** The sessions in which the user or the model wrote `text`, in any letter case, each with the first such passage. */
export function searchSessions(
  project: Project["Service"],
  text: string,
  most: number,
): (ListedSession & { readonly match: string })[] {
  const pattern = new RegExp(RegExp.escape(text), "i");
  const found: (ListedSession & { match: string })[] = [];
  for (const session of listSessions(project)) {
    if (found.length === most) break;
    for (const entry of entriesOfTypes(session.path, ["user", "assistant"])) {
      const said = entry.type === "user" ? entry.text : answerText(entry);
      const at = said.search(pattern);
      if (at < 0) continue;
      const match = oneLine(inert(said.slice(Math.max(0, at - 20)).toWellFormed()), TITLE_LENGTH);
      found.push({ ...session, title: titleOf(session.path), match });
      break;
    }
  }
  return found;
}

/** Reads some of a log's entries without opening its session. Other lines are not even decoded. */
export function* entriesOfTypes<Type extends Entry["type"]>(
  path: string,
  types: readonly Type[],
): Iterable<EntryOf<Type>> {
  const starts = types.map((type) => `{"type":"${type}"`);
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch {
    return;
  }
  for (let start = 0, end: number; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(0x0a, start);
    if (end < 0) end = bytes.length;
    const head = bytes.toString("latin1", start, start + 32);
    const entry = starts.some((it) => head.startsWith(it)) && parseJson(bytes.toString("utf8", start, end));
    if (entry) yield entry as EntryOf<Type>;
  }
}

/** `5 min ago`, `3 h ago`, or the date. */
export function formatAge(time: number, now: number): string {
  const minutes = Math.floor((now - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : localDate(time);
}
