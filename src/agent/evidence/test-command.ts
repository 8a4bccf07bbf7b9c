import { dirname, join, relative } from "node:path";
import { smallText } from "../../host/quiet-reads";
import type { Part } from "../../services/project/detect";

/** A script that is one of these alone takes files as arguments. */
const TAKES_FILES = /"test"\s*:\s*"(jest|vitest|mocha|ava|bun test|node --test)( (run|--?[\w=-]+))*"/;

const quote = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** The project's test command, narrowed to these files where its runner is known to take them. */
export function testCommand(
  root: string,
  { folder, language, test }: Part,
  testFiles: readonly string[],
): string | undefined {
  if (!test) return undefined;
  const named = (pattern: RegExp): string[] =>
    testFiles
      .map((path) => relative(folder, path).replaceAll("\\", "/"))
      .filter((path) => pattern.test(path) && !path.startsWith("../"));
  const withArguments = (start: string, paths: readonly string[]): string =>
    paths.length > 0 ? `${start} ${[...new Set(paths)].map((path) => quote(`./${path}`)).join(" ")}` : test;

  let command = test;
  if (language === "go")
    command = withArguments(
      "go test",
      named(/_test\.go$/).map((path) => dirname(path)),
    );
  else if (test.endsWith("pytest")) command = withArguments(test, named(/(^|\/)test_[^/]*\.py$|_test\.py$/));
  else if (
    test === "bun test" ||
    (/^(npm|pnpm|yarn|bun) /.test(test) && TAKES_FILES.test(smallText(join(folder, "package.json"))))
  ) {
    command = withArguments(test.startsWith("npm ") ? `${test} --` : test, named(/[._-](test|spec)\.[cm]?[jt]sx?$/));
  }
  return folder === root ? command : `cd ${quote(relative(root, folder))} && ${command}`;
}
