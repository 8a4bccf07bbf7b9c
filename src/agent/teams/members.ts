import { join } from "node:path";
import { Effect } from "effect";
import { Permission } from "../../services/permission/permission";
import { Project } from "../../services/project/project";
import { Session } from "../../services/session/session";
import type { Job } from "../subagents/job";
import { Roles } from "../subagents/roles";
import { Tasks } from "../subagents/tasks";
import { type Member, nextTask, type TeamTask, withTask } from "./team";
import { type LedTeam, Teams } from "./teams";
import { workplaceOf } from "./workplace";

type Needs = Teams | Tasks | Roles | Project | Session | Permission;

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
