import { isUtf8 } from "node:buffer";
import { Effect } from "effect";
import { diffOf } from "../domain/diff";
import type { Display } from "../domain/display";
import { UserError } from "../domain/errors";
import { Checkpoints } from "../services/checkpoint/checkpoints";
import { type Change, isFolder, readContent, sameState, stateOf, whyUnsaved } from "../services/checkpoint/file-state";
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
      Effect.sync(() => {
        const changes = args ? latestTurn(recorder.store, "work", session.id) : sessionChanges(recorder.store, session);
        return diffBlocks(recorder, netChanges(changes), "forward");
      }),
    );
    if (!blocks?.length) return says("This session has changed no file.");
    return { panel: { title: args ? "Changes of the last turn" : "Changes of this session", blocks } };
  }),
});

/** Between each file's `before` and what is on the disk now. */
export function diffBlocks(
  { store, places }: Recorder,
  changes: readonly Change[],
  way: "forward" | "back",
): Display[] {
  const files = changes.filter(isAboutFile).sort((a, b) => (a.path < b.path ? -1 : 1));
  const blocks = files.slice(0, MAX_FILES).flatMap(({ path, before }): Display[] => {
    const now = stateOf(path);
    if (sameState(before, now)) return [];
    const name = places.show(path);
    const texts = [before, now].map((state, side) => {
      if (!state || isFolder(state)) return "";
      if (state.size > MAX_BYTES || whyUnsaved(state)) return undefined;
      const bytes = side === 0 ? store.read(state.id) : readContent(path, state);
      return bytes && !bytes.includes(0) && isUtf8(bytes) ? new TextDecoder().decode(bytes) : undefined;
    });
    const [from, to] = way === "forward" ? texts : texts.toReversed();
    if (from !== undefined && to !== undefined && from !== to) return [diffOf(name, from, to)];
    const what = !before ? "new" : !now ? "deleted" : before.id === now.id ? "mode changed" : "changed";
    return [{ kind: "text", tone: "dim", text: `${name}: ${what}, with no text to show` }];
  });
  const more = files.length - MAX_FILES;
  return more > 0 ? [...blocks, { kind: "text", tone: "dim", text: `And ${more} more files.` }] : blocks;
}
