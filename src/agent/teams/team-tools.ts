import { Effect, Schema } from "effect";
import { Access } from "../../domain/access";
import { ToolError } from "../../domain/errors";
import { defineTool, toolList } from "../../domain/tool";
import { Session } from "../../services/session/session";
import { Roles } from "../subagents/roles";
import { tasksIn } from "../subagents/task-log";
import { MAX_RUNNING_TASKS, Tasks } from "../subagents/tasks";
import { abandonIntegration, integrate } from "./integrate";
import { dispatch } from "./members";
import { describeTeam, isDone, LEAD, NAME, type TeamTask, withTask } from "./team";
import { Teams } from "./teams";

const refuse = (message: string): ToolError => new ToolError({ code: "TEAM_STATE_ERROR", message });

const ledTeam = Effect.gen(function* () {
  return (yield* Teams).led() ?? (yield* refuse("No team is active."));
});

/** Stops the member's current run, if it has one. */
export const stopMember = Effect.fnUntraced(function* (name: string | undefined) {
  const runs = [...tasksIn((yield* Session).entries()).values()].filter(({ agent }) => name && agent.member === name);
  yield* (yield* Tasks).stop(runs.map(({ agent }) => agent.id));
});

const teamStatus = defineTool({
  name: "team_status",
  description: "Show the team's members and tasks, or with id one task in full.",
  parameters: Schema.Struct({ id: Schema.optionalKey(Schema.Int) }),
  touches: () => [],
  run: Effect.fnUntraced(function* ({ id }) {
    const team = (yield* ledTeam).read();
    if (id === undefined) return { output: describeTeam(team) };
    const { title, state, description, summary } = team.tasks[id - 1] ?? (yield* refuse(`There is no task ${id}.`));
    return { output: [`${id} ${state}: ${title}`, description, summary].filter(Boolean).join("\n") };
  }),
});

const teamMessage = defineTool({
  name: "team_message",
  description: `Send mail to a member, to "${LEAD}" or to "all". It arrives at the recipient's next step.`,
  parameters: Schema.Struct({ to: Schema.String, body: Schema.NonEmptyString.check(Schema.isMaxLength(20_000)) }),
  touches: () => [],
  run: Effect.fnUntraced(function* ({ to, body }) {
    const led = yield* ledTeam;
    const from = (yield* Session).child?.agent.member ?? LEAD;
    const others = [LEAD, ...led.read().members.map(({ name }) => name)].filter((name) => name !== from);
    const recipients = others.filter((name) => to === "all" || name === to);
    if (recipients.length === 0) return yield* refuse(`Nobody is called ${to}. There are: ${others.join(", ")}.`);
    led.change((team) => ({ ...team, mail: [...team.mail, ...recipients.map((name) => ({ from, to: name, body }))] }));
    if (from === LEAD) yield* dispatch;
    return { output: "Sent." };
  }),
});

const teamMember = defineTool({
  name: "team_member",
  description: "Add a member, made from a role (general by default), or remove one. Each works in its own worktree.",
  parameters: Schema.Struct({
    action: Schema.Literals(["create", "remove"]),
    name: Schema.String.check(Schema.isPattern(NAME)),
    role: Schema.optionalKey(Schema.String),
  }),
  touches: () => [],
  run: Effect.fnUntraced(function* ({ action, name, role = "general" }) {
    const led = yield* ledTeam;
    const { members } = led.read();
    const exists = members.some((member) => member.name === name);
    if (action === "create") {
      if (exists || name === LEAD || name === "all") return yield* refuse(`The name ${name} is taken.`);
      if (members.length >= MAX_RUNNING_TASKS) return yield* refuse(`A team has at most ${MAX_RUNNING_TASKS} members.`);
      const member = { name, role: (yield* (yield* Roles).find(role)).name };
      led.change((team) => ({ ...team, members: [...team.members, member] }));
    } else {
      if (!exists) return yield* refuse(`There is no member ${name}.`);
      led.change((team) => ({ ...team, members: team.members.filter((member) => member.name !== name) }));
      yield* stopMember(name);
      const release = (task: TeamTask): TeamTask =>
        task.member === name && /pending|running/.test(task.state)
          ? { ...task, state: "pending", member: undefined }
          : task;
      led.change((team) => ({
        ...team,
        tasks: team.tasks.map(release),
        mail: team.mail.filter(({ to }) => to !== name),
      }));
    }
    yield* dispatch;
    return { output: action === "create" ? `Added ${name}.` : `Removed ${name}. Its worktree is kept.` };
  }),
});

const teamTask = defineTool({
  name: "team_task",
  description:
    "Create a task (ids count from 1), or reopen or cancel one by id. It starts by itself once its dependencies are done, from the last commit plus their work, on the given or any idle member. Reports come as notes; the tool tasks can wait for them.",
  parameters: Schema.Struct({
    action: Schema.Literals(["create", "reopen", "cancel"]),
    id: Schema.optionalKey(Schema.Int),
    title: Schema.optionalKey(Schema.NonEmptyString),
    description: Schema.optionalKey(Schema.String),
    dependencies: Schema.optionalKey(Schema.Array(Schema.Int)),
    member: Schema.optionalKey(Schema.String),
  }),
  touches: () => [],
  run: Effect.fnUntraced(function* ({ action, id = 0, ...given }) {
    const led = yield* ledTeam;
    const { tasks, members } = led.read();
    if (given.member !== undefined && !members.some(({ name }) => name === given.member)) {
      return yield* refuse(`There is no member ${given.member}. Add it with team_member.`);
    }
    const own = action === "create" ? tasks.length + 1 : id;
    const unknown = given.dependencies?.find((other) => other < 1 || other >= own);
    if (unknown !== undefined) return yield* refuse(`A task can depend only on earlier ones, and ${unknown} is not.`);

    if (action === "create") {
      const title = given.title ?? (yield* refuse("A new task needs a title."));
      const task: TeamTask = { description: "", dependencies: [], ...given, title, id: own, state: "pending" };
      led.change((team) => ({ ...team, tasks: [...team.tasks, task] }));
    } else {
      const task = tasks[id - 1] ?? (yield* refuse(`There is no task ${id}.`));
      if (action === "cancel" && isDone(task)) return yield* refuse(`Task ${id} is done. Create one that reverts it.`);
      if (task.state === "running") yield* stopMember(task.member);
      led.change((team) =>
        withTask(team, id, action === "cancel" ? { state: "cancelled" } : { ...given, state: "pending" }),
      );
    }
    yield* dispatch;
    return { output: `Task ${own} is ${led.read().tasks[own - 1]?.state}.` };
  }),
});

const teamIntegrate = defineTool({
  name: "team_integrate",
  description:
    "Merge all completed tasks in a scratch worktree, validate, and only then move the user's branch. After a conflict or a failed check, mend the files that it names and call again. abort gives the merge up.",
  parameters: Schema.Struct({ abort: Schema.optionalKey(Schema.Boolean) }),
  timeoutMs: () => Infinity,
  touches: ({ abort }) => [Access.command(abort ? "git merge --abort" : "git merge --ff-only")],
  run: Effect.fnUntraced(function* ({ abort }) {
    const led = yield* ledTeam;
    return { output: abort ? yield* abandonIntegration(led) : yield* integrate(led) };
  }),
});

export const TEAM_TOOLS = toolList(teamStatus, teamMessage, teamMember, teamTask, teamIntegrate);
