import { basename, join } from "node:path";
import { Context, Effect, Layer } from "effect";
import { isWithin } from "../../domain/access";
import { git } from "../../host/git";
import { findUpward } from "../../host/paths";
import { run } from "../../host/process";
import { Config } from "../../services/config/config";
import { Trust } from "../../services/config/trust";
import { Events } from "../../services/frontend/events";
import { Hooks } from "../../services/hooks/hooks";
import { Launcher } from "../../services/launcher/launcher";
import { Mcp } from "../../services/mcp/mcp";
import { Rulebook } from "../../services/permission/rulebook";
import { detectProject } from "../../services/project/detect";
import { EXTENSIONS } from "../../services/project/languages";
import { Project } from "../../services/project/project";
import { describeModel } from "../../services/provider/model-data";
import { type Program, specFor } from "../../tools/lsp/servers";
import type { Finding } from "./finding";

/** Makes the findings of one area. */
const about =
  (area: string) =>
  (level: Finding["level"], text: string): Finding => ({ area, level, text });

export const checkGit = Effect.gen(function* () {
  const { root } = yield* Project;
  const found = about("Git");
  const lost = "the git tools and worktrees are off";
  if (!Bun.which("git")) return [found("note", `git is not on PATH, so ${lost}. Install git.`)];
  if (!findUpward(root, ".git")) return [found("note", `${root} is not a repository, so ${lost}. Run git init.`)];
  yield* git(root, ["rev-parse", "--git-dir"]);
  return [found("ok", (yield* git(root, ["--version"])).stdout.trim())];
});

export const checkProvider = Effect.gen(function* () {
  const model = describeModel(yield* (yield* Config).endpoint());
  const found = about("Provider");
  const { protocol, host, hostname } = new URL(model.baseUrl);
  const inClear = protocol === "http:" && !/^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  return [
    found("ok", `${model.provider}: ${model.model} at ${host}, by the ${model.protocol} protocol.`),
    ...(inClear ? [found("note", "Your key and code travel unencrypted. Use an https address.")] : []),
    ...(model.windowAssumed
      ? [found("note", "The window is assumed to be 128K. Set context_window on the provider.")]
      : []),
    ...(model.prices ? [] : [found("note", "The price is unknown, so no cost is shown. Set prices on the provider.")]),
  ];
});

export const checkRulesAndHooks = Effect.as(Layer.build(Layer.merge(Rulebook.layer, Hooks.layer)), [
  about("Rules and hooks")("ok", "Every file in force is valid."),
]);

export const checkSandbox = Effect.gen(function* () {
  const lines = yield* Context.get(yield* Layer.build(Launcher.layer), Launcher).describe;
  const found = about("Sandbox");
  const state = lines[0]?.[1] ?? "";
  const advice = process.platform === "linux" ? " Install bubblewrap, and allow it user namespaces." : "";
  // Only a sandbox that is in force has more to say than its state.
  if (lines.length === 1) return [found("note", `${state}.${(yield* Config).settings.sandbox.enabled ? advice : ""}`)];
  const limits = lines.flatMap(([label, text]) => (label === "Limit" ? [found("note", text)] : []));
  return [found("ok", state), ...limits];
});

export const checkLanguageServers = Effect.gen(function* () {
  const project = yield* Project;
  const { settings } = yield* Config;
  const found = about("Language server");
  const untrusted = (yield* Trust).trusted() ? "" : " It starts once the project is trusted: run `bettercode trust`.";
  /** rustup leaves a stub where the component is missing. Nothing of the project's is run to find that out. */
  const isReal = ({ argv: [program = ""] }: Program): Effect.Effect<boolean> =>
    !basename(program).startsWith("rust-analyzer") || isWithin(project.root, program)
      ? Effect.succeed(true)
      : run({ argv: [program, "--version"], cwd: project.home }).pipe(
          Effect.timeout("10 seconds"),
          Effect.match({ onSuccess: ({ code }) => code === 0, onFailure: () => false }),
        );

  const findings: Finding[] = [];
  for (const { language, folder } of detectProject(project, settings.project.lang)) {
    const spec = specFor(join(folder, `any${EXTENSIONS[language][0]}`), settings.language_servers);
    if (!spec) continue;
    const [program] = yield* Effect.filter(spec.programs(folder), isReal);
    findings.push(
      program
        ? found(untrusted ? "note" : "ok", `${spec.id}: ${project.show(program.argv[0] ?? "")}.${untrusted}`)
        : found("note", `${spec.id}: none found, so edits are not checked. Install it: ${spec.install}`),
    );
  }
  return findings.length > 0 ? findings : [found("ok", "This project needs none.")];
});

/** Starts each server, which is the only way to know. */
export const checkMcp = Effect.gen(function* () {
  const events = yield* Events;
  const found = about("MCP");
  let connecting = false;
  // A server's failure is a finding, and need not be a notice too.
  const untilConnecting: Events["Service"] = { emit: (event) => (connecting ? undefined : events.emit(event)) };
  const built = yield* Effect.provideService(Layer.build(Mcp.layer([], { eager: false })), Events, untilConnecting);
  connecting = true;
  const findings = yield* Effect.forEach(
    Context.get(built, Mcp).servers,
    ({ config: { name, source }, offer }) =>
      Effect.match(offer, {
        onSuccess: ({ tools }) => found("ok", `${name}: ${tools.length} tools.`),
        onFailure: ({ message }) => found("problem", `${message.replace(/\.?$/, ".")} Check its entry in ${source}.`),
      }),
    { concurrency: "unbounded" },
  );
  return findings.length > 0 ? findings : [found("ok", "No servers are in force.")];
});
