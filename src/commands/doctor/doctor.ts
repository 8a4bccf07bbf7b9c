import { Context, Effect, Layer, type Scope } from "effect";
import { UserError } from "../../domain/errors";
import type { Flags } from "../../domain/flags";
import { Config } from "../../services/config/config";
import { Trust } from "../../services/config/trust";
import { Events } from "../../services/frontend/events";
import { Prompter } from "../../services/frontend/prompter";
import { Project } from "../../services/project/project";
import type { CommandResult, Subcommand } from "../command";
import { checkGit, checkLanguageServers, checkMcp, checkProvider, checkRulesAndHooks, checkSandbox } from "./checks";
import type { Finding } from "./finding";
import { probe } from "./probe";

export const doctor: Subcommand<Project | Scope.Scope> = {
  run: Effect.fnUntraced(function* (words, flags) {
    if (words.some((word) => word !== "--probe")) {
      return yield* new UserError({ message: "Usage: bettercode doctor [--probe]. Put a task in quotes." });
    }
    const findings = yield* Effect.provideService(examine(flags, words.length > 0), Prompter, Prompter.nobody);
    const problems = findings.filter(({ level }) => level === "problem").length;
    const fields = findings.map(({ area, level, text }) => [`${level.padEnd(8)}${area}`, text] as const);
    const hint = words.length > 0 ? "" : " --probe also tests the provider, with up to three small requests.";
    const text = `${problems === 0 ? "No problems" : problems === 1 ? "1 problem" : `${problems} problems`}.${hint}`;
    return {
      panel: {
        title: "",
        blocks: [
          { kind: "fields", fields },
          { kind: "text", text },
        ],
      },
      data: { findings },
      failed: problems > 0,
    } satisfies CommandResult;
  }),
};

/** Goes through the steps of a real start. One that fails stops only those that need it. */
const examine = Effect.fnUntraced(function* (flags: Flags, probing: boolean) {
  const project = yield* Project;
  const findings: Finding[] = [];
  const add = (finding: Finding): void => {
    if (!findings.some(({ level, text }) => level !== "ok" && text === finding.text)) findings.push(finding);
  };
  let area = "";
  const events: Events["Service"] = {
    emit: (it) => (it.type === "notice" ? add({ area, level: "note", text: it.text }) : undefined),
  };
  const attempt = <A, R>(name: string, step: Effect.Effect<A, { readonly message: string }, R>) =>
    Effect.suspend(() => ((area = name), step)).pipe(
      Effect.provideService(Events, events),
      Effect.catch(({ message }) => Effect.sync(() => void add({ area: name, level: "problem", text: message }))),
    );
  const check = <R>(name: string, step: Effect.Effect<readonly Finding[], { readonly message: string }, R>) =>
    Effect.map(attempt(name, step), (found) => (found?.forEach(add), found));

  yield* check("Git", checkGit);
  const trust = yield* attempt("Trust", Layer.build(Trust.layer(flags)));
  if (!trust) return findings;
  if (!findings.some((it) => it.area === "Trust")) {
    const text = Context.get(trust, Trust).trusted() ? "The project is trusted." : "No project setting needs it.";
    add({ area, level: "ok", text });
  }
  const config = yield* attempt("Configuration", Effect.provideContext(Layer.build(Config.layer(flags)), trust));
  if (!config) return findings;
  add({ area, level: "ok", text: Context.get(config, Config).files.map(project.show).join(", ") || "Defaults only." });

  yield* Effect.gen(function* () {
    const provider = yield* check("Provider", checkProvider);
    if (provider && probing) yield* check("Probe", probe());
    yield* check("Rules and hooks", checkRulesAndHooks);
    yield* check("Sandbox", checkSandbox);
    yield* check("Language server", checkLanguageServers);
    yield* check("MCP", checkMcp);
  }).pipe(Effect.provideContext(Context.merge(trust, config)));
  return findings;
});
