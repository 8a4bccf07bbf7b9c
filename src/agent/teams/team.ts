export const LEAD = "lead";
export const NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;
/** A member has these whatever its role lists. */
export const MEMBER_TOOLS = ["team_status", "team_message"];

export interface Member {
  readonly name: string;
  readonly role: string;
}

export interface TeamTask {
  readonly id: number;
  readonly title: string;
  readonly description: string;
  /** Always earlier tasks, so the order of ids is an order of dependency. */
  readonly dependencies: readonly number[];
  readonly state: "pending" | "running" | "completed" | "integrated" | "failed" | "cancelled";
  /** Who must do it, or did. Any idle member takes a task that names nobody. */
  readonly member?: string;
  readonly summary?: string;
  /** Where its work is, as far as it got. */
  readonly commit?: string;
}

export interface Mail {
  readonly from: string;
  readonly to: string;
  readonly body: string;
}

export interface Team {
  readonly name: string;
  readonly archived: boolean;
  readonly members: readonly Member[];
  readonly tasks: readonly TeamTask[];
  /** Not yet delivered. */
  readonly mail: readonly Mail[];
}

export function isDone({ state }: TeamTask): boolean {
  return state === "completed" || state === "integrated";
}

export function commitsOf(tasks: readonly TeamTask[]): string[] {
  return tasks.flatMap(({ commit }) => commit ?? []);
}

export function dependenciesOf(team: Team, task: TeamTask): TeamTask[] {
  return team.tasks.filter(({ id }) => task.dependencies.includes(id));
}

/** What an idle member does next: the task that it was cut off in, then its own, then anybody's. */
export function nextTask(team: Team, member: string): TeamTask | undefined {
  const ready = team.tasks.filter((task) => task.state === "pending" && dependenciesOf(team, task).every(isDone));
  return (
    team.tasks.find((task) => task.state === "running" && task.member === member) ??
    ready.find((task) => task.member === member) ??
    ready.find((task) => task.member === undefined)
  );
}

export function withTask(team: Team, id: number, change: Partial<TeamTask>): Team {
  return { ...team, tasks: team.tasks.map((task) => (task.id === id ? { ...task, ...change } : task)) };
}

/** The state to show, which for a pending task says what it waits for. */
export function standingOf(team: Team, task: TeamTask): string {
  const waits = task.state === "pending" ? dependenciesOf(team, task).filter((other) => !isDone(other)) : [];
  return waits.length > 0 ? `waits for ${waits.map(({ id }) => id).join(", ")}` : task.state;
}

export function describeTeam(team: Team): string {
  const members = team.members.map(({ name, role }) => `${name} (${role})`).join(", ") || "none";
  const tasks = team.tasks.map(
    (task) => `${task.id} ${standingOf(team, task)}${task.member ? ` @${task.member}` : ""}: ${task.title}`,
  );
  return [`Team ${team.name}. Members: ${members}`, ...tasks].join("\n");
}
