import type { SessionLog } from "../session/session";
import { type FileState, isFolder, whyUnsaved } from "./file-state";
import { changesSince, latestTurn, netChanges, type Recorded, type Turn } from "./journal";
import type { Recorder } from "./recorder";
import type { Store } from "./store";

export interface ChangedFile {
  /** Absolute. */
  readonly path: string;
  /** Nothing when there was no file. */
  before(): Uint8Array | undefined;
  after(): Uint8Array | undefined;
  /** False when one of the two contents is not known. */
  readonly saved: boolean;
  /** When its latest change was recorded, and by which call. */
  readonly time: number;
  readonly callId: string;
}

export interface TurnChanges {
  /** Whether these are of the turn that is running, or has just ended. */
  readonly current: boolean;
  readonly files: readonly ChangedFile[];
}

/** Whether it is a file or link on either side. */
export function isAboutFile({
  before,
  after,
}: {
  before?: FileState | undefined;
  after?: FileState | undefined;
}): boolean {
  return [before, after].some((state) => state?.mode && !isFolder(state));
}

export function turnChanges(store: Store, session: string, turn: Turn | undefined): TurnChanges {
  const changes = netChanges(latestTurn(store, "work", session));
  const read = (state: FileState | undefined) => (): Uint8Array | undefined => state && store.read(state.id);
  return {
    current: turn !== undefined && changes[0]?.step.turn.started === turn.started,
    files: changes.filter(isAboutFile).map(({ path, before, after, time, step }) => ({
      path,
      before: read(before),
      after: read(after),
      saved: !whyUnsaved(before) && !whyUnsaved(after),
      time,
      callId: step.callId,
    })),
  };
}

/** A session, after those that it was forked from. */
function lineageOf(session: SessionLog): { readonly id: string; readonly until: number }[] {
  const [header] = session.entries();
  return [...((header?.type === "session" && header.origins) || []), { id: session.id, until: Infinity }];
}

/** All that a session changed or undid, in a fork also before it was one. */
export function sessionChanges(store: Store, session: SessionLog): Recorded[] {
  return lineageOf(session).flatMap(({ id, until }) => changesSince(store, id, 0).filter(({ time }) => time <= until));
}

const MAX_NAMED = 20;

/** Tells the model of files that an undo or redo changed since it last spoke, also from another process. */
export function tellOfUndo({ store, places }: Recorder, session: SessionLog): void {
  const last = session.entries().findLast(({ type }) => type === "assistant" || type === "rewind");
  if (!last) return;
  const byUser = lineageOf(session)
    .flatMap(({ id }) => changesSince(store, id, last.time + 1))
    .filter(({ step }) => step.callId === "");
  const names = netChanges(byUser)
    .filter(isAboutFile)
    .map(({ path }) => places.show(path));
  if (names.length === 0) return;
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
  const verb = byUser.at(-1)?.step.turn.kind === "undo" ? "undid" : "restored";
  const text = `The user ${verb} your changes to ${names.slice(0, MAX_NAMED).join(", ")}${more}.`;
  session.post({ type: "note", kind: "undo", text });
}
