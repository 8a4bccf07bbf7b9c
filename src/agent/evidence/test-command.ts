import { dirname, join, relative } from "node:path";
import { isWithin } from "../../domain/access";
import { smallText } from "../../host/quiet-reads";
import type { Settings } from "../../services/config/settings";
import { detectProject, family, markedParts, type Part } from "../../services/project/detect";
import { languageOf } from "../../services/project/languages";
import type { Project } from "../../services/project/project";

/** A script that is one of these alone takes files as arguments. */
const TAKES_FILES = /"test"\s*:\s*"(jest|vitest|mocha|ava|bun test|node --test)( (run|--?[\w=-]+))*"/;
/** The project's own build folder points at the project, and holds what was built from it. */
const FRESH_BUILDS: Readonly<Record<string, string>> = {
  cmake: "cmake -B .proof && cmake --build .proof && ctest --test-dir .proof --output-on-failure --no-tests=error",
  meson: "meson setup .proof && meson test -C .proof --print-errorlogs",
};

const quote = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Each test under the nearest package that holds it and has a way to run it, as in a workspace. */
export function partsOf(
  tests: readonly string[],
  project: Project["Service"],
  lang: Settings["project"]["lang"],
): Map<Part, string[]> {
  const known = new Map<string, Part>();
  const detected = detectProject(project, lang).filter(({ folder }) => isWithin(project.root, folder));
  const groups = new Map<Part, string[]>();
  for (const path of tests) {
    const around = markedParts({ root: project.root, cwd: dirname(path) });
    const candidates = [...around, ...detected].filter(({ folder }) => isWithin(folder, path));
    const language = languageOf(path);
    const alike = candidates.filter((part) => !language || family(part) === family({ language }));
    const part = alike.find((one) => testCommand(project.root, one, [path]));
    if (part) groups.getOrInsert(known.getOrInsert(`${family(part)} ${part.folder}`, part), []).push(path);
  }
  return groups;
}

/** The command that runs these test files in a copy of the project. Where its runner takes no files, it runs all. */
export function testCommand(root: string, part: Part, testFiles: readonly string[]): string | undefined {
  const files = testFiles.map((path) => relative(part.folder, path).replaceAll("\\", "/"));
  const command = FRESH_BUILDS[part.manager ?? ""] ?? narrowed(part, files) ?? part.test;
  return command && part.folder !== root ? `cd ${quote(relative(root, part.folder))} && ${command}` : command;
}

function narrowed(
  { folder, language, test, interpreter = "python3" }: Part,
  files: readonly string[],
): string | undefined {
  const named = (pattern: RegExp): string[] => files.filter((path) => pattern.test(path));
  const withPaths = (start: string, paths: readonly string[]): string | undefined =>
    paths.length > 0
      ? `${start} ${[...new Set(paths)].map((path) => quote(path === "." ? path : `./${path}`)).join(" ")}`
      : undefined;

  if (language === "go") return withPaths("go test", named(/_test\.go$/).map(dirname));
  if (language === "rust") {
    const targets = files.map((path) => /^tests\/([\w-]+)\.rs$/.exec(path)?.[1]);
    return targets.every(Boolean) ? `${test} ${targets.map((name) => `--test ${name}`).join(" ")}` : undefined;
  }
  if (language === "python") {
    const paths = named(/(^|\/)test[^/]*\.py$|_test\.py$/);
    const isPlain = paths.every((path) => /^(import|from) unittest\b/m.test(smallText(join(folder, path))));
    return withPaths(test ?? `${interpreter} -m ${isPlain ? "unittest" : "pytest"}`, paths);
  }
  if (!test || !TAKES_FILES.test(smallText(join(folder, "package.json")))) return undefined;
  const paths = named(/[._-](test|spec)\.[cm]?[jt]sx?$/);
  return withPaths(test.startsWith("npm ") ? `${test} --` : test, paths);
}
