import { Effect } from "effect";
import type { TaskEntry } from "../../domain/entries/tasks";
import type { Draft } from "../../domain/entry";
import { ToolError } from "../../domain/errors";
import { answerText } from "../../domain/message-text";
import { Config } from "../../services/config/config";
import type { Assignment } from "../../services/delegation/delegation";
import { Project } from "../../services/project/project";
import { Session } from "../../services/session/session";
import type { Job } from "./job";
import { Roles } from "./roles";
import { isolatedWorkplace } from "./worktree";

const SKILL_STEPS = 50;

export const forkJob = Effect.fnUntraced(function* (task: string) {
  const maxSteps = (yield* Config).settings.subagents.fork_max_iterations;
  return { kind: "fork", task, background: true, maxSteps } satisfies Job;
});

export const assignedJob = Effect.fnUntraced(function* ({
  task,
  role: name = "general",
  background,
  skill,
}: Assignment): Effect.fn.Return<Job, ToolError, Roles | Project | Session> {
  if (skill) {
    const { tools, model } = skill;
    const instructions = yield* recentMessages(skill.history ?? 0);
    return { kind: "skill", role: skill.name, task, tools, model, instructions, maxSteps: SKILL_STEPS };
  }
  const project = yield* Project;
  const role = yield* (yield* Roles).find(name);
  const workplace = role.worktree ? (unique: string) => isolatedWorkplace(project, unique) : undefined;
  return { ...role, kind: "defined", role: role.name, task, background: background ?? role.background, workplace };
});

const recentMessages = Effect.fnUntraced(function* (count: number) {
  const said = (yield* Session).transcript().messages.flatMap((message) => {
    if (message.type === "user") return [`User: ${message.text}`];
    const text = message.type === "assistant" ? answerText(message).trim() : "";
    return text ? [`Assistant: ${text}`] : [];
  });
  return count > 0 && said.length > 0 ? `The conversation so far:\n\n${said.slice(-count).join("\n\n")}` : undefined;
});

/** What the caller is told when the wait for a task is over. */
export function answerFor({ agent, background, end }: Draft<TaskEntry>): Effect.Effect<string, ToolError> {
  if (background || !end) {
    return Effect.succeed(
      `Task ${agent.id} runs in the background, and its report will come as a note. To wait for it, use the catalog tool tasks.`,
    );
  }
  if (end.reason === "completed") return Effect.succeed(end.report);
  const message = `Task ${agent.id} did not finish.`;
  return Effect.fail(new ToolError({ code: "SUBAGENT_FAILED", message, output: end.report }));
}
