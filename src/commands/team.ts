import { Effect } from "effect";
import { requireCommit } from "../agent/subagents/worktree";
import { NAME, standingOf, type Team } from "../agent/teams/team";
import { stopMember } from "../agent/teams/team-tools";
import { Teams } from "../agent/teams/teams";
import type { Display } from "../domain/display";
import { UserError } from "../domain/errors";
import { Project } from "../services/project/project";
import { type CommandResult, defineCommand, says } from "./command";

const USAGE = "[list|create|use|archive|restore] [NAME]";
const refuse = (message: string): UserError => new UserError({ message });

export const team = defineCommand({
  name: "team",
  usage: USAGE,
  summary: "Show the active team, or manage the project's teams",
  details: "With a team active, ask the agent to add members and tasks, and to integrate their work.",
  run: Effect.fnUntraced(function* (args) {
    const teams = yield* Teams;
    const led = teams.led();
    const [action = "status", name = action === "archive" ? led?.read().name : undefined] =
      args.toLowerCase().match(/\S+/g) ?? [];
    if (action === "status")
      return led ? statusOf(led.read(), led.busy) : says("No team is active. Start one with /team create NAME.");
    if (!["list", "create", "use", "archive", "restore"].includes(action))
      return yield* refuse(`Usage: /team ${USAGE}`);
    const store = yield* teams.store;
    if (action === "list") return listOf(store.all(), store.active());

    if (!name || !NAME.test(name))
      return yield* refuse(`/team ${action} needs a name of lower-case letters, digits, - and _.`);
    const found = store.find(name);
    if (action === "create") {
      if (found) return yield* refuse(`The team ${name} exists already. Switch to it with /team use ${name}.`);
      yield* Effect.mapError(requireCommit((yield* Project).root), ({ message }) => refuse(message));
      store.add(name);
    } else if (!found) return yield* refuse(`There is no team ${name}. /team list shows them.`);
    if (action === "use" && found?.archived)
      return yield* refuse(`The team ${name} is archived. Use /team restore ${name}.`);

    const isLed = name === led?.read().name;
    if (action === "archive" ? name === store.active() : !isLed) {
      yield* teams.use(action === "archive" ? undefined : name);
      yield* Effect.forEach(led?.busy ?? [], stopMember, { concurrency: "unbounded" });
    }
    store.change(name, (now) => ({ ...now, archived: action === "archive" }));
    return says(action === "archive" ? `Archived ${name}. Its worktrees are kept.` : `The team ${name} is active.`);
  }),
});

function statusOf(team: Team, busy: ReadonlySet<string>): CommandResult {
  const members = team.members.map(({ name, role }) => [name, role, busy.has(name) ? "working" : "idle"]);
  const tasks = team.tasks.map((task) => [`${task.id}`, standingOf(team, task), task.member ?? "", task.title]);
  const blocks: Display[] = [
    members.length > 0
      ? { kind: "table", columns: ["member", "role", "state"], rows: members }
      : { kind: "text", text: "No members yet." },
    tasks.length > 0
      ? { kind: "table", columns: ["task", "state", "member", "title"], rows: tasks }
      : { kind: "text", text: "No tasks yet." },
  ];
  return { panel: { title: `Team ${team.name}`, blocks }, data: team };
}

function listOf(all: readonly Team[], active: string | undefined): CommandResult {
  if (all.length === 0) return says("This project has no team. Start one with /team create NAME.");
  const rows = all.map(({ name, archived, members, tasks }) => [
    name,
    archived ? "archived" : name === active ? "active" : "",
    `${members.length}`,
    `${tasks.length}`,
  ]);
  return {
    panel: { title: "Teams", blocks: [{ kind: "table", columns: ["team", "state", "members", "tasks"], rows }] },
    data: all,
  };
}
