import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { ROOT } from "../../scripts/compile";
import { BUILT_IN_COMMANDS } from "../../src/commands/registry";
import { wordsOf } from "../../src/domain/argument-words";
import { parseCommandLine, SUBCOMMANDS } from "../../src/domain/command-line";
import { SETTINGS } from "../../src/services/config/settings";
import { BLOCKS, PAGES } from "./pages";

const linksOf = ({ path, prose }) =>
  Array.from(prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g), ([link, file, anchor]) => ({
    link: `${path}: ${link}`,
    target: file ? posix.join(posix.dirname(path), file) : path,
    anchor,
  }));
const anchorsOf = ({ prose }) =>
  Array.from(prose.matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

/** The first group of each match in the pages' backticks, with its page. */
function mentions(pattern: RegExp) {
  const found = PAGES.flatMap(({ path, spans }) =>
    spans.flatMap((span) => (pattern.test(span) ? [{ path, name: pattern.exec(span)![1] }] : [])),
  );
  expect(found.length).toBeGreaterThan(10);
  return found;
}

test("every link leads to a file, and to a heading in it", () => {
  const links = PAGES.flatMap(linksOf);
  const leads = ({ target, anchor }) =>
    existsSync(join(ROOT, target)) &&
    (!anchor || PAGES.some((page) => page.path === target && anchorsOf(page).includes(anchor)));
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter((link) => !leads(link)).map(({ link }) => link)).toEqual([]);
});

test("each test that the security page names is in its file", () => {
  const { prose } = PAGES.find(({ path }) => path === "docs/security.md")!;
  const named = [...prose.matchAll(/\[([^\]]+)\]\(\.\.\/(test\/[^)]+)\)/g)];
  expect(named.length).toBeGreaterThan(10);
  const lost = named.filter(([, title, file]) => !readFileSync(join(ROOT, file), "utf8").includes(title));
  expect(lost.map(([link]) => link)).toEqual([]);
});

test("the README links to every page", () => {
  const linked = linksOf(PAGES.find(({ path }) => path === "README.md")!).map(({ target }) => target);
  expect(PAGES.map(({ path }) => path).filter((path) => path.startsWith("docs/") && !linked.includes(path))).toEqual(
    [],
  );
});

test("every command line parses, and names no subcommand that does not exist", () => {
  const scripts = BLOCKS.filter(({ language }) => language === "sh" || language === "yaml");
  const lines = [
    ...scripts.flatMap(({ path, code }) =>
      Array.from(code.matchAll(/(?:^\s*|\| |<\()(bettercode\b(?:"[^"]*"|'[^']*'|[^|<>#)\n])*)/gm), ([, name]) => ({
        path,
        name,
      })),
    ),
    ...mentions(/^(bettercode .*)/),
  ];
  const isWrong = ({ name: line }) => {
    const parsed = parseCommandLine(wordsOf(line).slice(1));
    if ("error" in parsed) return true;
    const [first = ""] = parsed.words;
    if (!/^[a-z]+$/.test(first) || line.includes(`"${first}`)) return false;
    return !SUBCOMMANDS.some(({ name, words }) => name === parsed.subcommand && words.some((word) => word === first));
  };
  expect(lines.filter(isWrong)).toEqual([]);
});

test("every slash command that is named exists", () => {
  const known = [
    ...BUILT_IN_COMMANDS.flatMap(({ name, aliases = [] }) => [name, ...aliases]),
    ...readdirSync(join(ROOT, "skills")),
    // Folders
    ...["etc", "proc", "sys", "tmp", "responses", "target"],
  ];
  expect(mentions(/^\/([a-z]+)(?: |$)/).filter(({ name }) => !known.includes(name))).toEqual([]);
});

test("every setting that is named exists", () => {
  const exists = (name: string) =>
    name.split(".").reduce((kind, key) => (key === "NAME" ? kind : kind?.fields?.[key]?.kind), SETTINGS as any);
  const sections = Object.keys(SETTINGS.fields).join("|");
  const named = mentions(new RegExp(`^((?:${sections})(?:\\.\\w+)+)(?:: |$)`));
  // A hook's fields, our methods and the names of files look alike.
  const settings = named.filter(
    ({ path, name }) => !/hooks|architecture/.test(path) && !/\.(md|db|gradle|kts|sbt)$/.test(name),
  );
  expect(settings.filter(({ name }) => !exists(name))).toEqual([]);
});
