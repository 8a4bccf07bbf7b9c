import { Schema } from "effect";
import { CompactionEntry } from "./entries/compaction";
import { JobEndEntry, ReceiptEntry, VerifyEntry } from "./entries/evidence";
import { AssistantEntry, NoteEntry, ResultEntry, UserEntry } from "./entries/messages";
import { ModelEntry, UsageEntry } from "./entries/requests";
import { SeenEntry } from "./entries/seen";
import { HeaderEntry, PrefixEntry, RewindEntry, TurnEndEntry } from "./entries/session";
import { TaskEntry } from "./entries/tasks";

/** One line of a session log. Building these schemas takes time, so code that runs at start-up imports types only. */
export const Entry = Schema.Union([
  HeaderEntry,
  PrefixEntry,
  ModelEntry,
  UserEntry,
  NoteEntry,
  AssistantEntry,
  ResultEntry,
  UsageEntry,
  VerifyEntry,
  JobEndEntry,
  ReceiptEntry,
  TurnEndEntry,
  TaskEntry,
  RewindEntry,
  SeenEntry,
  CompactionEntry,
]);
export type Entry = typeof Entry.Type;

/** An entry before the log has stamped it. */
export type Draft<E extends Entry = Entry> = E extends unknown ? Omit<E, "seq" | "time"> : never;
export type EntryOf<Type extends Entry["type"]> = Extract<Entry, { readonly type: Type }>;
