import { join } from "node:path";
import { Effect } from "effect";
import { oneLine } from "../../domain/plain-text";
import { Permission } from "../../services/permission/permission";
import { Project } from "../../services/project/project";
import { Session } from "../../services/session/session";
import type { Job, Outcome, Workplace } from "../subagents/job";
import { Roles } from "../subagents/roles";
import { Tasks } from "../subagents/tasks";
import { commitAll, ensureWorktree, headOf, requireCommit, type Worktree, worktreeNamed } from "../subagents/worktree";
import { mergeAll, unresolved } from "./merge";
import { dependenciesOf, type Member, nextTask, type Team, type TeamTask, withTask } from "./team";
import { type LedTeam, Teams } from "./teams";

type Needs = Teams | Tasks | Roles | Project | Session | Permission;

export function worktreeOf(project: Project["Service"], team: Team, member: string): Worktree {
  return worktreeNamed(project, `team-${team.name}+${member}`);
}

/** Starts each idle member that has a task or mail. A member is one log and one worktree, taken up for each task. */
export const dispatch: Effect.Effect<void, never, Needs> = Effect.gen(function* () {
  const led = (yield* Teams).led();
  if (!led || (yield* Permission).planning()) return;
  for (const member of led.read().members) {
    const task = nextTask(led.read(), member.name);
    const hasMail = led.read().mail.some(({ to }) => to === member.name);
    if (led.busy.has(member.name) || !(task || hasMail)) continue;
    led.busy.add(member.name);
    if (task) led.change((team) => withTask(team, task.id, { state: "running", member: member.name }));
    const session = yield* Session;
    yield* Effect.catch(start(led, member, task), ({ message }) =>
      Effect.sync(() => {
        led.busy.delete(member.name);
        if (task) led.change((team) => withTask(team, task.id, { state: "failed", summary: message }));
        session.post({ type: "note", kind: "team", text: `${member.name} could not start. ${message}` });
      }),
    );
  }
}).pipe(Effect.uninterruptible);

const start = Effect.fnUntraced(function* (led: LedTeam, member: Member, task: TeamTask | undefined) {
  const project = yield* Project;
  const services = yield* Effect.context<Needs>();
  const role = yield* (yield* Roles).find(member.role);
  const team = led.read();
  const intro = `You are ${member.name} in team ${team.name}, in a git worktree of your own. What you leave in it is committed for you. The catalog has team_status and team_message.`;
  const resumed =
    task?.state === "running" ? "\nYou were interrupted in this task. Check what is done, and finish it." : "";

  const job: Job = {
    ...role,
    kind: "member",
    role: role.name,
    member: { name: member.name, log: join(led.folder, `${team.name}+${member.name}.jsonl`) },
    instructions: `${intro}\n\n${role.instructions}`,
    task: task ? `Task ${task.id}: ${task.title}\n${task.description}${resumed}`.trim() : "Act on your mail.",
    background: true,
    backgroundTools: undefined,
    workplace: () => workplaceOf(project, led, member, task),
    afterwards: ({ reason }) =>
      Effect.suspend(() => {
        led.busy.delete(member.name);
        const open = led.read().tasks.find(({ id, state }) => id === task?.id && state === "running");
        if (reason === "interrupted") return Effect.void;
        // Still open only when the worktree failed, and starting it again would fail in the same way.
        if (open) led.change((now) => withTask(now, open.id, { state: "failed" }));
        return task || reason === "completed" ? Effect.provideContext(dispatch, services) : Effect.void;
      }),
  };
  yield* (yield* Tasks).run(job);
});

function workplaceOf(project: Project["Service"], led: LedTeam, member: Member, task: TeamTask | undefined): Workplace {
  const worktree = worktreeOf(project, led.read(), member.name);
  const { path } = worktree;
  const needed = task ? dependenciesOf(led.read(), task) : [];
  const commits = needed.flatMap(({ commit }) => commit ?? []);
  let before = "";

  return {
    root: path,
    enter: Effect.gen(function* () {
      const head = yield* requireCommit(project.root);
      yield* ensureWorktree(project, worktree, head);
      const conflicts = task ? yield* mergeAll(path, [head, ...commits]) : [];
      before = yield* headOf(path);
      return [
        ...needed.map(({ id, title, summary }) => `It builds on task ${id} (${title}): ${summary}`),
        ...(conflicts.length > 0 ? [`First resolve the merge conflicts in: ${conflicts.join(", ")}`] : []),
      ].join("\n");
    }),

    leave: Effect.fnUntraced(function* ({ reason, answer, refused }: Outcome) {
      if (reason === "interrupted")
        return task ? `Task ${task.id} goes on with the next turn, unless it is cancelled.` : "";
      const open = yield* unresolved(path);
      if (open.length === 0) yield* commitAll(path, task ? task.title : `Follow-up by ${member.name}`);
      const conflicts = open.length > 0 || !task ? open : yield* mergeAll(path, commits);
      const commit = yield* headOf(path);
      if (!task) return commit === before ? "" : recordFollowUp(led, member, commit);

      const succeeded = reason === "completed" && conflicts.length === 0 && (refused.length === 0 || commit !== before);
      const change = succeeded ? ({ state: "completed", commit } as const) : ({ state: "failed" } as const);
      led.change((team) => withTask(team, task.id, { ...change, summary: oneLine(answer, 600) }));
      const left = conflicts.length > 0 ? ` Conflicts are left in: ${conflicts.join(", ")}` : "";
      return `Task ${task.id} is ${change.state}.${left}`;
    }),
  };
}

/** Changes made in answer to mail become a task too, so that integration takes them. */
function recordFollowUp(led: LedTeam, { name }: Member, commit: string): string {
  const id = led.read().tasks.length + 1;
  const task: TeamTask = {
    id,
    title: `Follow-up by ${name}`,
    description: "",
    dependencies: [],
    state: "completed",
    member: name,
    commit,
  };
  led.change((team) => ({ ...team, tasks: [...team.tasks, task] }));
  return `Its changes are task ${id}.`;
}
