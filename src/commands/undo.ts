import { Effect } from "effect";
import { UserError } from "../domain/errors";
import { Checkpoints } from "../services/checkpoint/checkpoints";
import { hasChanges, latestTurn, type Turn } from "../services/checkpoint/journal";
import type { Events } from "../services/frontend/events";
import type { Prompter } from "../services/frontend/prompter";
import type { Project } from "../services/project/project";
import { Session } from "../services/session/session";
import { defineCommand, says, type Subcommand } from "./command";
import { type OnClash, takeBack } from "./take-back";

const CLASHES = "A file that was changed since is kept, unless you say `force`. `keep` moves on without it.";

const takeBackLatest = Effect.fnUntraced(function* (kind: Turn["kind"], args: string, session: string | undefined) {
  const name = kind === "work" ? "undo" : "redo";
  const onClash = args.toLowerCase();
  if (!/^(force|keep|)$/.test(onClash)) {
    return yield* new UserError({ message: `${name} takes force, keep or nothing. Put a task in quotes.` });
  }
  const result = yield* (yield* Checkpoints).use((recorder) => {
    // A session that has changed nothing yet reaches the project's earlier ones.
    const own = session !== undefined && hasChanges(recorder.store, session);
    const changes = latestTurn(recorder.store, kind, own ? session : undefined);
    return changes.length > 0 ? takeBack(recorder, changes, name, onClash as OnClash) : Effect.undefined;
  });
  return result ?? says(`There is nothing to ${name}.`);
});

export const undo = defineCommand({
  name: "undo",
  usage: "[force|keep]",
  summary: "Take back the last turn that changed files",
  details: CLASHES,
  needsIdle: true,
  run: (args) => Session.use(({ id }) => takeBackLatest("work", args, id)),
});

export const redo = defineCommand({
  name: "redo",
  usage: "[force|keep]",
  summary: "Take back the last undo",
  details: CLASHES,
  needsIdle: true,
  run: (args) => Session.use(({ id }) => takeBackLatest("undo", args, id)),
});

export const undoSubcommand: Subcommand<Project | Events | Prompter> = {
  run: (words) => Effect.provide(takeBackLatest("work", words.join(" "), undefined), Checkpoints.layer),
};
