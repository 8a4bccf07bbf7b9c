import { Effect } from "effect";
import { diffOf } from "../domain/diff";
import type { Display } from "../domain/display";
import { UserError } from "../domain/errors";
import { decodeText } from "../host/text-file";
import { Checkpoints } from "../services/checkpoint/checkpoints";
import {
  type Change,
  type FileState,
  isFolder,
  readContent,
  sameState,
  stateOf,
  whyUnsaved,
} from "../services/checkpoint/file-state";
import { latestTurn, netChanges } from "../services/checkpoint/journal";
import type { Recorder } from "../services/checkpoint/recorder";
import { isAboutFile, sessionChanges } from "../services/checkpoint/turn-changes";
import { Session } from "../services/session/session";
import { defineCommand, says } from "./command";

const MAX_FILES = 50;
const MAX_BYTES = 1024 * 1024;

export const diff = defineCommand({
  name: "diff",
  usage: "[turn]",
  summary: "Show what this session changed, or its last turn",
  run: Effect.fnUntraced(function* (args) {
    if (!/^(turn|)$/i.test(args)) return yield* new UserError({ message: "/diff takes turn, or nothing." });
    const session = yield* Session;
    const blocks = yield* (yield* Checkpoints).use((recorder) =>
      Effect.suspend(() => {
        const changes = args ? latestTurn(recorder.store, "work", session.id) : sessionChanges(recorder.store, session);
        return diffBlocks(recorder, netChanges(changes), "forward");
      }),
    );
    if (!blocks?.length) return says("This session has changed no file.");
    return { panel: { title: args ? "Changes of the last turn" : "Changes of this session", blocks } };
  }),
});

/** Between each file's `before` and what is on the disk now. */
export const diffBlocks = Effect.fnUntraced(function* (
  { store, places }: Recorder,
  changes: readonly Change[],
  way: "forward" | "back",
): Effect.fn.Return<Display[]> {
  const files = changes.filter(isAboutFile).sort((a, b) => (a.path < b.path ? -1 : 1));
  const blocks: Display[] = [];
  for (const { path, before } of files.slice(0, MAX_FILES)) {
    const now = stateOf(path);
    if (sameState(before, now)) continue;
    const name = places.show(path);
    const texts = [
      yield* textOf(before, ({ id }) => store.read(id)),
      yield* textOf(now, (state) => readContent(path, state)),
    ];
    const [from, to] = way === "forward" ? texts : texts.toReversed();
    const what = !before ? "new" : !now ? "deleted" : before.id === now.id ? "mode changed" : "changed";
    if (from !== undefined && to !== undefined && from !== to) blocks.push(diffOf(name, from, to));
    else blocks.push({ kind: "text", tone: "dim", text: `${name}: ${what}, with no text to show` });
  }
  const more = files.length - MAX_FILES;
  return more > 0 ? [...blocks, { kind: "text", tone: "dim", text: `And ${more} more files.` }] : blocks;
});

/** Nothing for what is binary, too large or not saved. */
function textOf(
  state: FileState | undefined,
  read: (state: FileState) => Uint8Array | undefined,
): Effect.Effect<string | undefined> {
  if (!state || isFolder(state)) return Effect.succeed("");
  const bytes = state.size > MAX_BYTES || whyUnsaved(state) ? undefined : read(state);
  if (!bytes) return Effect.undefined;
  return Effect.match(decodeText(Buffer.from(bytes), ""), {
    onSuccess: ({ text }) => text,
    onFailure: () => undefined,
  });
}
