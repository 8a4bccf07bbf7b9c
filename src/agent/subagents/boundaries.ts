import { listsTool } from "../../domain/tool-aliases";
import { MEMBER_TOOLS } from "../teams/team";
import type { Job } from "./job";

/** Still declared to a sub-agent, so that it shares its parent's cached prefix. */
const NEVER = ["agent", "load_skill", "tasks"];

function allowedTools({ tools, backgroundTools }: Job, background: boolean): readonly string[] | undefined {
  if (!background || !backgroundTools) return tools;
  if (!tools) return backgroundTools;
  const inBoth = [...backgroundTools, ...tools].filter((it) => listsTool(tools, it) && listsTool(backgroundTools, it));
  return [...new Set(inBoth)];
}

/** Why a sub-agent may not call this tool now, or nothing. */
export function refusal(tool: string, job: Job, background: boolean, denied: readonly string[]): string | undefined {
  if (NEVER.includes(tool) || listsTool(denied, tool)) return `A sub-agent may not call ${tool}.`;
  if (job.member && MEMBER_TOOLS.includes(tool)) return undefined;
  if ([job.tools, background ? job.backgroundTools : undefined].some((list) => list && !listsTool(list, tool))) {
    return `You may call only: ${allowedTools(job, background)?.join(", ") || "nothing"}.`;
  }
  return listsTool(job.disallowedTools, tool) ? `Your role may not call ${tool}.` : undefined;
}

/** What a sub-agent is told about itself. It changes when a move to the background narrows its tools. */
export function limitsNote(job: Job, background: boolean, denied: readonly string[]): string {
  const who =
    job.kind === "fork"
      ? "You are now a fork of the agent above. Do only the task below; the original goes on with the rest."
      : "You are a sub-agent.";
  const allowed = allowedTools(job, background);
  const barred = ["agent", "load_skill", ...denied, ...(job.disallowedTools ?? [])];
  const tools = allowed
    ? `You may call only: ${allowed.filter((tool) => !barred.includes(tool)).join(", ") || "nothing"}.`
    : `You may not call: ${barred.join(", ")}.`;
  const limits = `${who} You have ${job.maxSteps} steps, and only your last message is passed on. ${tools}`;
  return job.instructions ? `${limits}\n\n${job.instructions}` : limits;
}
