import { Effect } from "effect";
import { oneLine } from "../../domain/plain-text";
import type { Project } from "../../services/project/project";
import type { Outcome, Workplace } from "../subagents/job";
import {
  commitAll,
  ensureWorktree,
  headOf,
  ownGit,
  requireCommit,
  setAside,
  type Worktree,
  worktreeNamed,
} from "../subagents/worktree";
import { HOW_TO_RESOLVE, mergeAll, unresolved } from "./merge";
import { commitsOf, dependenciesOf, isDone, type Member, type Team, type TeamTask, withTask } from "./team";
import type { LedTeam } from "./teams";

export function worktreeOf(project: Project["Service"], team: Team, member: string): Worktree {
  return worktreeNamed(project, `team-${team.name}+${member}`);
}

/** A member's worktree, for one task or, with none, for acting on its mail. */
export function workplaceOf(
  project: Project["Service"],
  led: LedTeam,
  member: Member,
  task: TeamTask | undefined,
): Workplace {
  const worktree = worktreeOf(project, led.read(), member.name);
  const { path } = worktree;
  const needed = task ? dependenciesOf(led.read(), task) : [];
  // A reopened task goes on from its own work.
  const commits = task ? commitsOf([...needed, task]) : [];
  let before = "";

  /** What a failed or cancelled task left must not reach the user's branch with the next one. */
  const clearUnfinished = Effect.fnUntraced(function* (head: string) {
    const done = led.read().tasks.filter(isDone);
    const aside = yield* setAside(worktree, [head, ...commitsOf(done), ...commits]);
    if (aside) yield* ownGit(path, ["reset", "--quiet", "--hard", head]);
    return aside;
  });

  return {
    root: path,
    enter: Effect.gen(function* () {
      const head = yield* requireCommit(project.root);
      yield* ensureWorktree(project, worktree, head);
      const aside = task?.state === "running" ? undefined : yield* clearUnfinished(head);
      const own = led.read().tasks.filter((one) => aside && one.state === "completed" && one.member === member.name);
      const conflicts = task || aside ? yield* mergeAll(path, [head, ...commitsOf(own), ...commits]) : [];
      before = yield* headOf(path);
      return [
        ...(aside ? [`Your earlier, unfinished work was moved to the branch ${aside}.`] : []),
        ...needed.map(({ id, title, summary }) => `It builds on task ${id} (${title}): ${summary}`),
        ...(conflicts.length > 0
          ? [`First resolve the merge conflicts in: ${conflicts.join(", ")}. ${HOW_TO_RESOLVE}`]
          : []),
      ].join("\n");
    }),

    leave: Effect.fnUntraced(function* ({ reason, answer, refused }: Outcome) {
      if (reason === "interrupted")
        return task ? `Task ${task.id} goes on with the next turn, unless it is cancelled.` : "";
      const open = yield* unresolved(path);
      if (open.length === 0) yield* commitAll(path, task ? task.title : `Follow-up by ${member.name}`);
      const conflicts = open.length > 0 || !task ? open : yield* mergeAll(path, commits);
      const commit = yield* headOf(path);
      const succeeded = reason === "completed" && conflicts.length === 0 && (refused.length === 0 || commit !== before);
      const result = { state: succeeded ? "completed" : "failed", commit, summary: oneLine(answer, 600) } as const;
      if (!task && commit === before) return "";

      const id = task?.id ?? addFollowUp(led, member);
      led.change((team) => withTask(team, id, result));
      const left = conflicts.length > 0 ? ` Conflicts are left in: ${conflicts.join(", ")}` : "";
      return `${task ? `Task ${id}` : `Its changes are task ${id}, which`} is ${result.state}.${left}`;
    }),
  };
}

/** Changes made in answer to mail become a task too, so that integration takes them. */
function addFollowUp(led: LedTeam, { name }: Member): number {
  const id = led.read().tasks.length + 1;
  const title = `Follow-up by ${name}`;
  const task: TeamTask = { id, title, description: "", dependencies: [], state: "running", member: name };
  led.change((team) => ({ ...team, tasks: [...team.tasks, task] }));
  return id;
}
