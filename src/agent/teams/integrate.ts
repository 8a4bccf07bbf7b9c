import { existsSync, rmSync, writeFileSync } from "node:fs";
import { Effect } from "effect";
import { ToolError } from "../../domain/errors";
import { Config } from "../../services/config/config";
import { ending, presentOutput, runCommand } from "../../services/launcher/shell-command";
import { Project } from "../../services/project/project";
import { Outputs } from "../../services/tool-registry/outputs";
import {
  ensureWorktree,
  gitPath,
  headOf,
  ownGit,
  removeIfSpent,
  removeWorktree,
  requireCommit,
  setAside,
  type Worktree,
  worktreeNamed,
} from "../subagents/worktree";
import { HOW_TO_RESOLVE, mergeAll } from "./merge";
import { commitsOf, withTask } from "./team";
import type { LedTeam } from "./teams";
import { worktreeOf } from "./workplace";

const stopped = (message: string, output?: string): ToolError =>
  new ToolError({ code: "TEAM_INTEGRATION_ERROR", message: `${message} The user's branch is unchanged.`, output });

const scratchOf = (project: Project["Service"], led: LedTeam): Worktree =>
  worktreeNamed(project, `integration-${led.read().name}`);

/**
 * Merges finished work in a scratch worktree, validates it, and only then moves the user's branch. All of its state is
 * in git, so calling it again goes on after a conflict, a failed check or a crash.
 */
export const integrate = Effect.fnUntraced(
  function* (led: LedTeam) {
    const project = yield* Project;
    const { validation_commands, timeout_ms } = (yield* Config).settings.teams.integration;
    const finished = led.read().tasks.filter(({ state }) => state === "completed");
    if (finished.length === 0) return "No finished work waits.";

    const scratch = scratchOf(project, led);
    const where = project.show(scratch.path);
    const head = yield* requireCommit(project.root);
    yield* ensureWorktree(project, scratch, head);
    yield* refuseLitter(scratch.path, where);
    const conflicts = yield* mergeAll(scratch.path, [head, ...commitsOf(finished)]);
    if (conflicts.length > 0) {
      const files = conflicts.map((name) => `${where}/${name}`).join("\n");
      return yield* stopped(`These files conflict. ${HOW_TO_RESOLVE} Then call again.`, files);
    }

    const merged = yield* headOf(scratch.path);
    for (const command of validation_commands) {
      const check = runCommand(command, timeout_ms / 1000, { cwd: scratch.path });
      const { exitCode, output } = yield* leavingNoLitter(scratch.path, merged, check);
      if (exitCode === 0) continue;
      const message = `\`${command}\` failed (${ending(exitCode)}). Mend it in ${where}, or by a task, and call again.`;
      return yield* stopped(message, presentOutput(yield* Outputs, output));
    }

    yield* Effect.uninterruptible(
      Effect.gen(function* () {
        yield* ownGit(project.root, [
          "merge",
          "--quiet",
          "--ff-only",
          "--no-overwrite-ignore",
          "--no-autostash",
          merged,
        ]);
        led.change((team) => finished.reduce((now, { id }) => withTask(now, id, { state: "integrated" }), team));
      }),
    );
    const idle = led.read().members.filter(({ name }) => !led.busy.has(name));
    for (const worktree of [scratch, ...idle.map(({ name }) => worktreeOf(project, led.read(), name))]) {
      if (existsSync(worktree.path)) yield* Effect.ignore(removeIfSpent(project, worktree, merged));
    }
    const checks =
      validation_commands.length > 0 ? `Passed: ${validation_commands.join(", ")}.` : "No validation command is set.";
    return `Integrated tasks ${finished.map(({ id }) => id).join(", ")} as ${merged.slice(0, 12)}. ${checks}`;
  },
  Effect.mapError((error) => (error._tag === "ToolError" ? error : stopped(error.message))),
);

/** In the worktree's git folder, for as long as a check runs. */
const CHECKING = "BETTERCODE_CHECKING";

/** What a check writes is nobody's work, and the next call would commit it. */
const leavingNoLitter = Effect.fnUntraced(function* <A, E, R>(
  path: string,
  commit: string,
  check: Effect.Effect<A, E, R>,
) {
  const marker = yield* gitPath(path, CHECKING);
  const tidy = Effect.gen(function* () {
    yield* ownGit(path, ["reset", "--quiet", "--hard", commit]);
    yield* ownGit(path, ["clean", "--quiet", "-fd"]);
    rmSync(marker, { force: true });
  });
  writeFileSync(marker, "");
  return yield* Effect.ensuring(check, Effect.ignore(tidy));
});

/** After a crash in a check, its litter cannot be told from the lead's fixes. */
const refuseLitter = Effect.fnUntraced(function* (path: string, where: string) {
  const marker = yield* gitPath(path, CHECKING);
  if (!existsSync(marker)) return;
  const status = yield* ownGit(path, ["status", "--short"]);
  rmSync(marker);
  if (!status) return;
  return yield* stopped(`A check was cut short. Take back what it wrote in ${where}, and call again.`, status);
});

/** Gives up the scratch merge. The members' work stays on their branches, and the lead's fixes get one. */
export const abandonIntegration = Effect.fnUntraced(
  function* (led: LedTeam) {
    const project = yield* Project;
    const scratch = scratchOf(project, led);
    if (!existsSync(scratch.path)) return "No integration is open.";
    const aside = yield* setAside(scratch, [yield* headOf(project.root), ...commitsOf(led.read().tasks)]);
    yield* removeWorktree(project, scratch);
    return `The integration was dropped. The members' work is kept${aside ? `, and so is the merge, on the branch ${aside}` : ""}.`;
  },
  Effect.mapError(({ message }) => stopped(message)),
);
