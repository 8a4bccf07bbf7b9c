import { basename } from "node:path";
import { Context, Effect, Layer, type Scope } from "effect";
import { addToBill, type Bill, EMPTY_BILL } from "../../domain/bill";
import type { NoteEntry, UserEntry } from "../../domain/entries/messages";
import type { AgentIdentity } from "../../domain/entries/session";
import type { Draft, Entry, EntryOf } from "../../domain/entry";
import type { UserError } from "../../domain/errors";
import type { Signal } from "../../domain/event";
import { liveEntries, Transcript, unfinished } from "../../domain/transcript";
import { Events, notify } from "../frontend/events";
import { Project } from "../project/project";
import { Secrets } from "../secrets/secrets";
import { Bulk } from "./bulk";
import { LOG_VERSION, openLogFile } from "./log-file";

export interface SessionSource {
  readonly path: string;
  /** The log exists, and is continued. */
  readonly resumed: boolean;
  /** For a sub-agent. */
  readonly child?: {
    readonly agent: AgentIdentity;
    readonly parent: SessionLog;
    /** The parent's entries that a fork continues. They are stored in the parent's log alone. */
    readonly inherited?: readonly Entry[];
  };
}

export type Posted = Draft<UserEntry | NoteEntry>;

/** One agent's log, and all that is derived from it. */
export interface SessionLog extends SessionSource {
  readonly id: string;
  /** Every entry, also those that a rewind took back. */
  entries(): readonly Entry[];
  transcript(): Transcript;
  /** Of this agent and those below it. */
  bill(): Bill;
  /**
   * Stores an entry and tells the front end. A log that cannot be written is a defect that ends the turn. A message
   * may be appended only between steps; at any other time, `post` it.
   */
  append<D extends Draft>(draft: D): Effect.Effect<EntryOf<D["type"]>>;
  signal(signal: Signal): void;
  /** Queues a message for the next request. */
  post(message: Posted): void;
  /** Appends what is queued. What the log cannot take stays queued. */
  readonly deliver: Effect.Effect<void>;
  /** Takes these out of the queue. */
  takePosted<M extends Posted>(which: (message: Posted) => message is M): M[];
  takePosted(which: (message: Posted) => boolean): Posted[];
  hasPosted(which: (message: Posted) => boolean): boolean;
  /** Appends a standing note, unless the model already has that text under that key. Only between steps. */
  state(key: string, text: string): Effect.Effect<void>;
  /** Gives a result to each call that has none. */
  readonly closeCalls: Effect.Effect<void>;
}

export class Session extends Context.Service<Session, SessionLog>()("bettercode/services/session/Session") {
  static layer(source: SessionSource): Layer.Layer<Session, UserError, Events | Project> {
    return Layer.effect(Session, open(source));
  }
}

export const isFromUser = (message: Posted): message is Draft<UserEntry> => message.type === "user";

/** The main agent's session, to which this one belongs. */
export function rootOf(session: SessionLog): SessionLog {
  return session.child ? rootOf(session.child.parent) : session;
}

/** These alone do not make a session worth a file. */
const PREAMBLE = new Set<Entry["type"]>(["session", "prefix", "model", "note"]);

const open = Effect.fnUntraced(function* (
  source: SessionSource,
): Effect.fn.Return<SessionLog, UserError, Events | Project | Scope.Scope> {
  const events = yield* Events;
  const project = yield* Project;
  const secrets = yield* Secrets;
  const { path, resumed, child } = source;
  const id = basename(path, ".jsonl");
  const file = yield* openLogFile(path);
  const { entries: own, damaged } = resumed ? yield* file.read : { entries: [], damaged: [] };
  if (damaged.length > 0) {
    yield* notify("warning", `Skipped damaged lines of ${path}: ${damaged.slice(0, 10).join(", ")}.`);
  }

  const entries = [...(child?.inherited ?? []), ...own];
  let unwritten: Entry[] | undefined = own.length === 0 ? [] : undefined;
  let transcript = Transcript.of(liveEntries(entries));
  let bill = own.reduce((sum, entry) => (entry.type === "usage" ? addToBill(sum, entry) : sum), EMPTY_BILL);
  let posted: Posted[] = [];
  const bulk = new Bulk(file);
  const emit = (event: Entry | Signal): void => events.emit(child ? { ...event, from: child.agent.id } : event);

  // One synchronous step, so that no other fiber comes between taking a position and writing it.
  function record(draft: Draft): Entry {
    const entry: Entry = { ...secrets.hideIn(draft), seq: (entries.at(-1)?.seq ?? -1) + 1, time: Date.now() };
    if (unwritten && PREAMBLE.has(entry.type)) unwritten.push(entry);
    else {
      const span = file.write([...(unwritten ?? []), entry]);
      if (!unwritten) bulk.note(entries.length, span);
      unwritten = undefined;
    }
    entries.push(entry);
    if (entry.type === "rewind") transcript = Transcript.of(liveEntries(entries));
    else transcript.apply(entry);
    if (entry.type === "compaction") bulk.shed(entries, new Set([...transcript.messages, entry]));
    if (entry.type === "usage") bill = addToBill(bill, entry);
    emit(entry);
    if (entry.type === "rewind") emit({ type: "conversation", id });
    return entry;
  }

  const append = <D extends Draft>(draft: D): Effect.Effect<EntryOf<D["type"]>> => {
    const recorded = Effect.sync(() => record(draft) as EntryOf<D["type"]>);
    if (!child || draft.type !== "usage") return recorded;
    return Effect.uninterruptible(Effect.tap(recorded, child.parent.append({ ...draft, task: child.agent.id })));
  };

  const closeCalls = Effect.suspend(() =>
    Effect.forEach([...transcript.unanswered.values()], (call) => append(unfinished(call)), { discard: true }),
  );

  if (own.length === 0) {
    yield* append({ type: "session", version: LOG_VERSION, id, project: project.root, agent: child?.agent });
  }
  yield* closeCalls;

  return {
    ...source,
    id,
    entries: () => entries,
    transcript: () => transcript,
    bill: () => bill,
    append,
    signal: emit,
    post: (message) => void posted.push(message),
    deliver: Effect.sync(() => {
      for (; posted[0]; posted.shift()) record(posted[0]);
    }),
    takePosted(which: (message: Posted) => boolean) {
      const taken = posted.filter(which);
      posted = posted.filter((message) => !which(message));
      return taken;
    },
    hasPosted: (which) => posted.some(which),
    state: (key, text) =>
      Effect.suspend(() =>
        transcript.standing.get(key) === text || transcript.standing.get(key) === secrets.hide(text)
          ? Effect.void
          : append({ type: "note", kind: "state", key, text }),
      ),
    closeCalls,
  };
});
