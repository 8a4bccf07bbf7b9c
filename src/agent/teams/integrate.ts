import { existsSync } from "node:fs";
import { Effect } from "effect";
import { ToolError } from "../../domain/errors";
import { Config } from "../../services/config/config";
import { ending, presentOutput, runCommand } from "../../services/launcher/shell-command";
import { Project } from "../../services/project/project";
import { Outputs } from "../../services/tool-registry/outputs";
import {
  ensureWorktree,
  headOf,
  ownGit,
  removeIfSpent,
  requireCommit,
  type Worktree,
  worktreeNamed,
} from "../subagents/worktree";
import { worktreeOf } from "./members";
import { mergeAll } from "./merge";
import { withTask } from "./team";
import type { LedTeam } from "./teams";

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
    const conflicts = yield* mergeAll(scratch.path, [head, ...finished.flatMap(({ commit }) => commit ?? [])]);
    if (conflicts.length > 0) {
      const files = conflicts.map((name) => `${where}/${name}`).join("\n");
      return yield* stopped(
        "Edit the conflict markers out of these files (stage one that has none), and call again.",
        files,
      );
    }

    const merged = yield* headOf(scratch.path);
    for (const command of validation_commands) {
      const { exitCode, output } = yield* runCommand(command, timeout_ms / 1000, { cwd: scratch.path });
      // What a check wrote is nobody's work, and the next call would commit it.
      yield* ownGit(scratch.path, ["reset", "--quiet", "--hard", merged]);
      yield* ownGit(scratch.path, ["clean", "--quiet", "-fd"]);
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

/** Gives up the scratch merge. The members' own work stays on their branches. */
export const abandonIntegration = Effect.fnUntraced(
  function* (led: LedTeam) {
    const project = yield* Project;
    const { path, branch } = scratchOf(project, led);
    if (!existsSync(path)) return "No integration is open.";
    yield* ownGit(project.root, ["worktree", "remove", "--force", path]);
    yield* ownGit(project.root, ["branch", "--quiet", "-D", branch]);
    return "The integration was dropped. The members' work is kept.";
  },
  Effect.mapError(({ message }) => stopped(message)),
);
