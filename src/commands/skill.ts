import { Effect } from "effect";
import { MainAgent } from "../agent/main-agent";
import type { Display } from "../domain/display";
import { UserError } from "../domain/errors";
import { oneLine } from "../domain/plain-text";
import { Trust } from "../services/config/trust";
import { Prompter } from "../services/frontend/prompter";
import { Permission } from "../services/permission/permission";
import { type Posted, Session } from "../services/session/session";
import { activate, instructionsOf, runIsolated } from "../services/skills/invoke";
import type { Skill } from "../services/skills/skill";
import { activeNames, PREAPPROVAL, skillNote, Skills } from "../services/skills/skills";
import { type CommandResult, defineCommand, says } from "./command";

export const skill = defineCommand({
  name: "skill",
  aliases: ["skills"],
  usage: "[NAME [ARGS] | off NAME | list]",
  summary: "List the skills, run one, or end an active one",
  run: Effect.fnUntraced(function* (line) {
    const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(line) ?? [];
    const name = word.toLowerCase();
    const { usable, broken } = yield* (yield* Skills).refresh;
    if (name === "off") return yield* switchOff(rest.toLowerCase());
    if (name === "" || line === "list") {
      const listed = yield* list([...usable.values()], broken);
      const prompter = yield* Prompter;
      if (name !== "" || !prompter.present) return listed;
      const options = [...usable.values()]
        .filter(({ forUser }) => forUser)
        .map((it) => ({ value: it.name, label: it.name, detail: oneLine(it.description, 80) }));
      const chosen = yield* prompter.choose({
        title: "Skills",
        options: [{ value: "", label: "Show them all" }, ...options],
      });
      const picked = usable.get(chosen ?? "");
      return picked ? yield* runSkill(picked, "") : chosen === undefined ? {} : listed;
    }
    const found = usable.get(name);
    if (found) return yield* runSkill(found, rest);
    return yield* disabled(name, broken.get(name));
  }),
});

function disabled(name: string, problem: string | undefined): Effect.Effect<never, UserError> {
  const message = problem ? `Skill ${name} is disabled. ${problem}` : `There is no skill ${name}. /skill lists them.`;
  return Effect.fail(new UserError({ message }));
}

/** One command for each skill. A broken one's command says what is wrong with it. */
export const skillCommands = Effect.gen(function* () {
  const { usable, broken } = yield* (yield* Skills).refresh;
  return [
    ...[...usable.values()]
      .filter(({ forUser }) => forUser)
      .map((it) =>
        defineCommand({
          name: it.name,
          usage: it.argumentHint && oneLine(it.argumentHint, 24),
          summary: oneLine(it.description, 80),
          details: `A skill (${it.origin}, ${it.mode}).`,
          run: (args) => runSkill(it, args),
        }),
      ),
    ...[...broken].map(([name, problem]) =>
      defineCommand({ name, summary: "A broken skill", run: () => disabled(name, problem) }),
    ),
  ];
});

const runSkill = Effect.fnUntraced(
  function* (skill: Skill, args: string) {
    const permission = yield* Permission;
    const text = `/${skill.name} ${args}`.trim();
    // Only here, at the user's own word: the model must not gain rights by loading a skill.
    if (skill.allowed.length > 0 && (!skill.inProject || (yield* (yield* Trust).confirm))) {
      permission.preapprove(PREAPPROVAL, skill.allowed);
    }
    const revoke = Effect.sync(() => permission.preapprove(PREAPPROVAL, undefined));
    const send = (attached: string): CommandResult => ({ send: { type: "user", text, attached } });
    if (skill.mode === "command") return send(yield* instructionsOf(skill, args));
    if (skill.mode === "shared") {
      yield* Effect.onError(activate(skill, args), () => revoke);
      return send(`Follow skill ${skill.name} now.`);
    }
    const summary = yield* Effect.ensuring(runIsolated(skill, args), revoke);
    yield* tell({
      type: "note",
      kind: "skill_result",
      text: `The user ran ${text}, and has read its report:\n${summary}`,
    });
    return { panel: { title: text, blocks: [{ kind: "markdown", text: summary }] } } satisfies CommandResult;
  },
  Effect.catchTag("ToolError", ({ code, message, output }) => {
    const blocks: Display[] = [{ kind: "text", tone: "error", text: `${code}: ${message}` }];
    if (output) blocks.push({ kind: "markdown", text: output });
    return Effect.succeed<CommandResult>({ panel: { title: "", blocks }, failed: true });
  }),
);

/** Between turns the note is stored at once, so that it outlasts an exit. */
const tell = Effect.fnUntraced(function* (note: Posted) {
  const session = yield* Session;
  if ((yield* MainAgent).busy()) session.post(note);
  else yield* session.append(note);
});

const switchOff = Effect.fnUntraced(function* (name: string) {
  const active = activeNames(yield* Session);
  if (!active.includes(name)) {
    const message = active.length > 0 ? `Give /skill off one of these: ${active.join(", ")}.` : "No skill is active.";
    return yield* new UserError({ message });
  }
  yield* tell(skillNote(name));
  return says(`Skill ${name} is off.`);
});

const list = Effect.fnUntraced(function* (skills: readonly Skill[], broken: ReadonlyMap<string, string>) {
  const active = activeNames(yield* Session);
  const data = skills.map((it) => {
    const { name, origin, mode, description } = it;
    return { name, origin, mode, active: active.includes(name), description };
  });
  const rows = data.map((it) => [it.name, it.origin, it.active ? "active" : it.mode, oneLine(it.description, 80)]);
  const blocks: Display[] = [
    { kind: "table", columns: ["Skill", "From", "Mode", "What it does"], rows },
    ...[...broken].map(([name, problem]): Display => ({
      kind: "text",
      tone: "warning",
      text: `${name} is disabled. ${problem}`,
    })),
  ];
  return {
    panel: { title: "Skills", blocks },
    data: { skills: data, broken: Object.fromEntries(broken) },
  } satisfies CommandResult;
});
