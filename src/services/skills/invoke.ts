import { Effect } from "effect";
import { ToolError } from "../../domain/errors";
import { coversTool } from "../../domain/tool-aliases";
import { Trust } from "../config/trust";
import { Delegation } from "../delegation/delegation";
import { notify } from "../frontend/events";
import { Project } from "../project/project";
import { Session } from "../session/session";
import { ToolRegistry } from "../tool-registry/tool-registry";
import { fillIn } from "./render";
import { type Skill, toolsOf } from "./skill";
import { activeNames, allowOwnFiles, skillNote } from "./skills";

/** What the model reads: the skill's text, and what it must know to follow it here. */
export const instructionsOf = Effect.fnUntraced(function* (skill: Skill, args: string) {
  const { body, folder, scripts, inProject } = skill;
  const lines: string[] = [];
  yield* allowOwnFiles(skill);
  if (folder) lines.push(`Its own files are in ${(yield* Project).show(folder)}/`);
  if (scripts.length > 0) {
    const off = inProject && !(yield* Trust).trusted() ? " (off: the project is not trusted)" : "";
    lines.push(`Its tools, in the catalog${off}: ${scripts.map(({ name }) => name).join(", ")}`);
  }
  // Run by us, such a line would pass no permission check.
  if (/(^|\s)!`[^`\n]+`/.test(body)) lines.push("Where it has !`command`, run that command and use its output.");
  return [...lines, fillIn(skill, args)].join("\n");
});

/** Makes a shared skill active, from the next request on. */
export const activate = Effect.fnUntraced(function* (skill: Skill, args: string) {
  const session = yield* Session;
  yield* checkTools(skill);
  const limit = skill.tools ? ` It limits the tools that may run to: ${toolsOf(skill)?.join(", ") || "none"}.` : "";
  const note = skillNote(skill.name, `Skill ${skill.name} is active.${limit}\n${yield* instructionsOf(skill, args)}`);
  session.takePosted((posted) => posted.type === "note" && posted.key === note.key);
  if (session.transcript().standing.get(note.key) !== note.text) session.post(note);
});

/** Runs an isolated skill, and gives its summary. */
export const runIsolated = Effect.fnUntraced(function* (skill: Skill, args: string) {
  const { name, history, model } = skill;
  yield* checkTools(skill);
  const task = yield* instructionsOf(skill, args);
  return yield* (yield* Delegation).run({ task, skill: { name, tools: toolsOf(skill), history, model } });
});

/** Which tools there are is known only in a session, so this cannot be checked when the skill is read. */
const checkTools = Effect.fnUntraced(function* ({ name, origin, tools = [], scripts }: Skill) {
  if (activeNames(yield* Session).includes(name)) return;
  const known = (yield* ToolRegistry).names();
  const own = scripts.map((script) => script.name);
  const taken = own.find((tool) => known.includes(tool));
  if (taken) {
    const message = `Skill ${name} has a tool named ${taken}, and so has this session. Rename the skill's tool.`;
    return yield* new ToolError({ code: "TOOL_UNAVAILABLE", message });
  }
  const unknown = tools.filter(
    (tool) => !tool.startsWith("mcp_") && ![...known, ...own].some((it) => coversTool(tool, it)),
  );
  if (unknown.length > 0 && origin !== "built-in") {
    yield* notify("warning", `Skill ${name} lists tools that are not active here: ${unknown.join(", ")}.`);
  }
});
