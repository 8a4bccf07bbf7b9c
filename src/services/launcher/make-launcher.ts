import { existsSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { withoutKeys } from "../../domain/secret-names";
import { gitFolders } from "../../host/git-folder";
import { collect, spawn, SpawnError, start } from "../../host/process";
import { type Policy, wrapped } from "../../host/sandbox/policy";
import { networkNotCut, provenBackend, startConfined } from "../../host/sandbox/sandbox";
import type { Config } from "../config/config";
import { allSettingsPaths } from "../config/settings-files";
import type { Events } from "../frontend/events";
import type { Project } from "../project/project";
import { Guarded } from "./guarded";
import type { Launcher } from "./launcher";
import { policyFor } from "./policy-for";

/** Nobody is there to close an editor or a pager, or to type a password. */
const UNATTENDED = {
  ...{ EDITOR: "false", VISUAL: "false", GIT_EDITOR: "true", GIT_SEQUENCE_EDITOR: "true" },
  ...{ PAGER: "cat", GIT_PAGER: "cat", GH_PAGER: "cat", MANPAGER: "cat", AWS_PAGER: "" },
  ...{ GIT_TERMINAL_PROMPT: "0", GPG_TTY: undefined, TERM: "dumb", PYTHONUNBUFFERED: "1" },
};

export function makeLauncher(
  project: Project["Service"],
  config: Config["Service"],
  events: Events["Service"],
): Launcher["Service"] {
  // Settled before any command has run, so that none can move it.
  const future = join(project.root, ".git");
  const folders = gitFolders(project.root) ?? { top: project.root, own: future, common: future };
  // The project says where it is, and must not open any other kind of folder to writes by that.
  const isRepository = ["HEAD", "objects", "refs"].every((name) => existsSync(join(folders.common, name)));
  const git = isRepository ? folders.common : undefined;
  const guarded = new Guarded(allSettingsPaths(project, config.files), folders);
  const policyOf = (hints: string, copy?: string): Policy =>
    policyFor(project, config, { hints, copy, git, guarded: guarded.paths() });
  const { enabled } = config.settings.sandbox;

  function report(changed: readonly string[]): void {
    if (changed.length === 0) return;
    const names = changed.map((path) => project.show(path)).join(", ");
    const text = `Changed while a command ran: ${names}. That can run code outside the sandbox later, so check it.`;
    events.emit({ type: "notice", level: "warning", text });
  }

  const environmentAt = (cwd: string) => ({ ...withoutKeys(process.env, config.keys()), ...UNATTENDED, PWD: cwd });

  const launch: Launcher["Service"]["start"] = Effect.fnUntraced(function* (order, take) {
    const cwd = order.cwd ?? order.copy ?? project.root;
    const env = { ...environmentAt(cwd), ...order.env };
    if (order.unsandboxed || !enabled)
      return { ...(yield* start({ ...order, cwd, env }, take)), sandboxed: () => false };

    const [name = "", ...args] = order.argv;
    const program = Bun.which(name, { cwd, PATH: order.env?.PATH ?? process.env.PATH });
    if (!program) return yield* SpawnError.missing(name);
    const changed = guarded.watch();
    yield* Effect.addFinalizer(() => Effect.sync(() => report(changed())));
    return yield* startConfined(
      policyOf(order.argv.join(" "), order.copy),
      { ...order, argv: [program, ...args], cwd, env },
      take,
    );
  });

  return {
    start: launch,
    run: (order) => collect((take) => launch(order, take), order.maxBytes),
    serve: Effect.fnUntraced(function* ({ argv, cwd }) {
      const policy = policyOf(argv.join(" "));
      const backend = enabled ? yield* provenBackend(policy) : undefined;
      if (enabled && !backend && !policy.network) return yield* networkNotCut();
      const launch = backend ? wrapped(backend, policy, { argv, cwd }) : { argv, cwd };
      return yield* spawn({ ...launch, env: environmentAt(cwd), input: "pipe" });
    }),
    describe: Effect.gen(function* () {
      if (!enabled) return [["Sandbox", "off, by --no-sandbox or sandbox.enabled"]];
      const policy = policyOf("");
      const backend = yield* Effect.catch(provenBackend(policy), Effect.succeed);
      if (backend instanceof SpawnError) return [["Sandbox", backend.message]];
      if (!backend) return [["Sandbox", "none on this system: commands run with all of your rights"]];
      const list = (paths: readonly string[]): string =>
        paths.map((path) => project.show(path).replace(`${project.home}/`, "~/")).join(", ");
      return [
        ["Sandbox", `${backend.name}, network ${policy.network ? "open" : "off"}`],
        ["Writable", list(policy.writable)],
        ["Hidden", list(policy.hidden.map(({ path }) => path)) || "nothing"],
        ...backend.gaps(policy).map((gap) => ["Limit", gap] as const),
      ];
    }),
  };
}
