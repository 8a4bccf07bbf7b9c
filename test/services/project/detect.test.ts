import { expect, test } from "bun:test";
import { describeProject, detectProject } from "../../../src/services/project/detect";
import { placesAt } from "../../../src/services/project/project";
import { startWorld } from "../../support";

const CARGO = "[package]\nname = 'a'\n";
const RUST = "Rust; check: cargo check; test: cargo test";

test.each<[string, any, string, { cwd?: string; root?: string; lang?: any }?]>([
  [
    "by priority",
    { "pom.xml": "<project>", "Cargo.toml": CARGO },
    `${RUST}\nJava (maven); check: mvn -q compile; test: mvn -q test`,
  ],
  [
    "by content",
    { "Cargo.toml": "", "go.mod": "\ufeff// note\r\nmodule a\r\n" },
    "Go; check: go vet ./...; test: go test ./...",
  ],
  [
    "npm's empty test",
    { "package.json": { name: "a", scripts: { test: 'echo "Error: no test specified"' } } },
    "JavaScript (npm)",
  ],
  ["a broken manifest", { "package.json": '{"name": ' }, "JavaScript (npm)"],
  [
    "a workspace's member",
    {
      "pnpm-lock.yaml": "",
      "package.json": { name: "a" },
      "web/tsconfig.json": {},
      "web/package.json": { scripts: { typecheck: "tsc", test: "vitest" } },
      "web/src/a.ts": "",
    },
    "TypeScript in web/; check: pnpm run typecheck; test: pnpm run test",
    { cwd: "web/src" },
  ],
  [
    "uv",
    { "pyproject.toml": "[project]\n[tool.mypy]\n[tool.pytest.ini_options]", "uv.lock": "" },
    "Python; check: uv run mypy .; test: uv run pytest",
  ],
  [
    "a virtual environment",
    { "pyproject.toml": "[project]\n[tool.pyright]", ".venv/bin/pytest": "" },
    "Python (pip); check: pyright; test: .venv/bin/pytest",
  ],
  ["CMake", { "cmakelists.txt": "" }, "C/C++; check: cmake --build build; test: ctest --test-dir build"],
  [
    "below the root",
    { "app/setup.py": "", "core/Cargo.toml": CARGO },
    `${RUST.replace(";", " in core/;")}\nPython (pip) in app/`,
  ],
  ["no marker", { "a.py": "", "src/b.py": "", "c.c": "", Makefile: "" }, "Python\nC/C++; check: make"],
  ["sources only in subfolders", { "fs/a.c": "", "mm/b.c": "", Makefile: "" }, "C/C++; check: make"],
  ["nothing", { "a.txt": "" }, ""],
  ["project.lang", { "Cargo.toml": CARGO, "setup.py": "" }, `Python (pip)\n${RUST}`, { lang: "py" }],
])("%s", async (_, files, expected, { cwd = ".", lang } = {}) => {
  await using world = await startWorld({ files });
  const project = placesAt(world.project, world.path(cwd));
  expect(describeProject(detectProject(project, lang), project)).toBe(expected);
});

test.each<[string, any, any, string[], string[]]>([
  ["a crate", { "Cargo.toml": CARGO }, {}, ["cargo", "cargo_check", "get_diagnostics", "git_log"], []],
  ["no language", {}, {}, ["git_log", "web_search"], ["cargo", "get_diagnostics"]],
  ["project.lang", { "Cargo.toml": CARGO }, { project: { lang: "go" } }, ["get_diagnostics"], ["cargo"]],
  [
    "enable and disable",
    {},
    { tools: { enable: ["cargo"], disable: ["git_log"] } },
    ["cargo"],
    ["cargo_check", "git_log"],
  ],
  ["the exact list", { "Cargo.toml": CARGO }, { tools: { enabled: ["git_log"] } }, ["git_log"], ["cargo", "git_diff"]],
])("the catalog for %s, started in a subfolder with no repository", async (_, files, config, listed, unlisted) => {
  await using world = await startWorld({ files: { ...files, "src/notes.txt": "" }, config, script: ["Hello."] });
  await world.run("Hi", { cwd: "src" });
  const catalog = /Catalog: ([^<]*)/.exec(world.requests[0]!.text)![1]!.split(", ");
  expect([...listed, ...unlisted].filter((name) => catalog.includes(name))).toEqual(listed);
});
