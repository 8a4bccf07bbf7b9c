import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, relative, resolve } from "node:path";
import { Effect } from "effect";
import { isWithin } from "../../domain/access";
import { messageOf, UserError } from "../../domain/errors";
import { realPath } from "../../host/paths";
import { Checkpoints } from "../../services/checkpoint/checkpoints";
import type { ChangedFile } from "../../services/checkpoint/turn-changes";
import { Config } from "../../services/config/config";
import { type Outcome, runCommand } from "../../services/launcher/shell-command";
import { Project } from "../../services/project/project";
import { Session } from "../../services/session/session";
import { ignoredAmong } from "./ignored";
import { scratchCopy } from "./scratch-copy";
import { isTestPath, splitInlineTests } from "./test-changes";
import { partsOf, testCommand } from "./test-command";
import { CHECK_TIMEOUT_S } from "./verify";

export interface Proof {
  readonly verdict: "proved" | "passes_without" | "still_fails" | "broken" | "inconclusive";
  readonly command: string;
  readonly tests: readonly string[];
  readonly before: Outcome;
  readonly after: Outcome;
}

/** These stay as they are now: the new tests may need a script, a target or a package that the turn added. */
const MANIFEST =
  /^(package\.json|Cargo\.toml|go\.(mod|sum)|pyproject\.toml|pytest\.ini|CMakeLists\.txt|meson\.build|pom\.xml|build\.gradle(\.kts)?|.*[.-]lock(\.json|\.yaml)?)$/;
/** The shell's codes for a command that could not be run, and those for a signal from outside. */
const NOT_A_RESULT = new Set([undefined, 126, 127, 130, 137, 143]);

const refuse = (message: string): UserError => new UserError({ message });
const textOf = (bytes: Uint8Array | undefined): string => new TextDecoder().decode(bytes);

/** Runs the latest turn's tests without its other changes and with them, each time in a copy of the project. */
export const prove = Effect.fnUntraced(function* (given: string) {
  const project = yield* Project;
  const { settings } = yield* Config;
  const { files } = yield* (yield* Checkpoints).changes((yield* Session).id);
  const changed = files.filter(({ path }) => isWithin(project.root, path));
  if (changed.length === 0) {
    return yield* refuse("No turn of this session has changed a file. For the last session, add --continue.");
  }
  const ignored = yield* ignoredAmong(changed);
  const named = new Set(given.split(/[\s"';&|()]+/).map((word) => resolve(project.root, word)));
  // Without a new script that the command names, the old code would fail for the lack of it.
  const isTest = (file: ChangedFile): boolean =>
    (named.has(file.path) && file.saved && !file.before()) ||
    (isTestPath(project.show(file.path)) && !ignored.has(file.path));
  const code = changed.filter((file) => !isTest(file) && !MANIFEST.test(basename(file.path)));
  const lost = code.find(({ saved, path }) => !saved && !ignored.has(path));
  if (lost)
    return yield* refuse(`The earlier ${project.show(lost.path)} was not kept, so the old code cannot be rebuilt.`);

  if (code.length === 0) {
    return yield* refuse("The last turn changed only tests or manifests, so there is no old code to try them on.");
  }

  const written = changed.filter((file) => (isTest(file) ? !file.saved || file.after() : changesInlineTests(file)));
  // Tests inside a new source file go when that file is taken back.
  const tests = written.filter((file) => isTest(file) || file.before()).map(({ path }) => path);
  if (!given && tests.length === 0) {
    const why =
      written.length > 0 ? "The turn's tests are inside new source files" : "The turn added or changed no test";
    return yield* refuse(`${why}. To try a command on both versions: /prove COMMAND`);
  }
  const parts = partsOf(tests, project, settings.project.lang);
  const own = [...parts].flatMap(([part, paths]) => testCommand(project.root, part, paths) ?? []);
  const joined = own.length > 1 ? own.map((one) => `(${one})`).join(" && ") : own[0];
  const command = given || joined || settings.agent.verify;
  if (!command) return yield* refuse("This project has no known test command. Name one: /prove COMMAND");

  const folders = [...new Set([...parts.keys()].map(({ folder }) => relative(project.root, folder))).add("")];
  const before = yield* runInCopy(command, code, folders);
  const after = yield* runInCopy(command, [], folders);
  const proof: Proof = {
    verdict: verdictOf(before, after),
    command,
    tests: tests.map((path) => project.show(path)),
    before,
    after,
  };
  return proof;
});

function verdictOf(before: Outcome, after: Outcome): Proof["verdict"] {
  if (NOT_A_RESULT.has(before.exitCode) || NOT_A_RESULT.has(after.exitCode)) return "inconclusive";
  if (after.exitCode === 0) return before.exitCode === 0 ? "passes_without" : "proved";
  return before.exitCode === 0 ? "broken" : "still_fails";
}

function changesInlineTests(file: ChangedFile): boolean {
  if (!file.path.endsWith(".rs")) return false;
  const { tests } = splitInlineTests(textOf(file.after()));
  return tests !== "" && tests !== splitInlineTests(textOf(file.before())).tests;
}

/** Each run has its own copy, so that nothing which one leaves behind can decide the other. */
const runInCopy = Effect.fnUntraced(
  function* (command: string, takenBack: readonly ChangedFile[], packages: readonly string[]) {
    const project = yield* Project;
    const copy = yield* scratchCopy(project);
    // Deletions first, since a file may have taken the place of a folder.
    const ordered = takenBack.toSorted((a, b) => Number(!!a.before()) - Number(!!b.before()));
    yield* Effect.try({
      try: () => ordered.forEach((file) => takeBack(file, copy, relative(project.root, file.path))),
      catch: (error) => refuse(`Cannot rebuild the old code: ${messageOf(error)}.`),
    });
    // A package that is installed as editable would be imported from the project itself.
    const sources = packages.flatMap((folder) => [join(copy, folder, "src"), join(copy, folder)]);
    const PYTHONPATH = [...sources, process.env.PYTHONPATH].filter(Boolean).join(delimiter);
    // In a build folder that is shared with the project, cargo could take one version's build for the other's.
    const env = { PYTHONPATH, CARGO_TARGET_DIR: join(copy, "target"), CI: "1", UV_NO_SYNC: "1" };
    return yield* runCommand(command, CHECK_TIMEOUT_S, { copy, env });
  },
  Effect.scoped,
  Effect.mapError(({ message }) => refuse(message)),
);

function takeBack(file: ChangedFile, copy: string, name: string): void {
  const path = join(copy, name);
  if (!isWithin(copy, realPath(dirname(path)))) throw new Error(`${name} is part of an installed dependency`);
  rmSync(path, { force: true, recursive: true });
  let old = file.before();
  if (!old) return;
  if (changesInlineTests(file)) {
    old = Buffer.from(
      `${splitInlineTests(textOf(old)).code.trimEnd()}\n${splitInlineTests(textOf(file.after())).tests}`,
    );
  }
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, old, { mode: 0o755 });
}
