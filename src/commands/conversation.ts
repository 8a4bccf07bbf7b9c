import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Effect } from "effect";
import { MainAgent } from "../agent/main-agent";
import type { Entry } from "../domain/entry";
import { errnoOf, messageOf, UserError } from "../domain/errors";
import { answerText } from "../domain/message-text";
import { liveEntries } from "../domain/transcript";
import { Project } from "../services/project/project";
import { Session } from "../services/session/session";
import { defineCommand, says } from "./command";

export const clear = defineCommand({
  name: "clear",
  aliases: ["reset"],
  summary: "Start a new session",
  details: "Running work is stopped. The old session stays in /session.",
  run: () =>
    Effect.as(
      MainAgent.use((agent) => agent.open()),
      {},
    ),
});

const INIT_TASK = `Look through this project and write AGENTS.md in its root, or improve the one that is there.
Every later request pays for it, so keep it under 30 lines: the commands that build, test and check the project, and the
conventions and traps that the code does not make plain. Leave out what a quick look would show. Invent nothing.`;

export const init = defineCommand({
  name: "init",
  summary: "Draft a short AGENTS.md",
  run: () => Effect.succeed({ send: { type: "user", text: "/init", attached: INIT_TASK } }),
});

export const copy = defineCommand({
  name: "copy",
  summary: "Copy the last reply",
  run: Effect.fnUntraced(function* () {
    const replies = liveEntries((yield* Session).entries()).filter((entry) => entry.type === "assistant");
    const text = replies.map(answerText).findLast((reply) => reply.trim());
    if (!text) return yield* new UserError({ message: "There is no reply to copy yet." });
    return { action: { kind: "copy", text } };
  }),
});

export const exportConversation = defineCommand({
  name: "export",
  usage: "[FILE]",
  summary: "Save the conversation as Markdown",
  run: Effect.fnUntraced(function* (args) {
    const session = yield* Session;
    const project = yield* Project;
    const text = liveEntries(session.entries()).map(asMarkdown).join("");
    if (!text) return yield* new UserError({ message: "There is nothing to export yet." });
    const path = project.resolve(args || `bettercode-${session.id}.md`);
    yield* Effect.try({
      try() {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, `# Session ${session.id}\n${text}`, { flag: "wx" });
      },
      catch(error) {
        const cause = errnoOf(error) === "EEXIST" ? "it exists already" : messageOf(error);
        return new UserError({ message: `Cannot write ${project.show(path)}: ${cause}. Name another file.` });
      },
    });
    return { ...says(`Saved to ${project.show(path)}.`), data: { path } };
  }),
});

export function asMarkdown(entry: Entry): string {
  if (entry.type === "user") return `\n## You\n\n${entry.text}\n\n## BetterCode\n\n`;
  if (entry.type === "tool_result") {
    return `- ${entry.tool}(${entry.summary})${entry.ok ? "" : `: ${entry.error?.code ?? "failed"}`}\n\n`;
  }
  const said = entry.type === "assistant" ? answerText(entry).trim() : "";
  return said && `${said}\n\n`;
}
