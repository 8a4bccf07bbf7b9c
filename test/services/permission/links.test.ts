import { expect, test } from "bun:test";
import { linkSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { call, together, type World } from "../../support";
import { sh, worldThatRuns } from "../../tools/shell/support";
import { codes } from "./scratch";

const read = (path: string) => call("read_file", { path });
const write = (path: string) => call("write_file", { path, content: "" });

function link(world: World, links: Record<string, string>) {
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(world.path(name)), { recursive: true });
    symlinkSync(world.path(target), world.path(name));
  }
}

test("a file that a secret name links to is secret, by either name", async () => {
  const steps = [read(".env"), read("conf/dev"), "cat conf/dev", "grep -r PIN conf", write(".env")];
  await using world = await worldThatRuns(
    [...steps, call("search_code", { pattern: "PIN", path: "conf" }), read(".deep/tls.key")],
    { files: { "conf/dev": "PIN=4711\n", "other/blob": "PIN=4711\n", "AGENTS.md": "@./conf/dev" } },
  );
  link(world, { ".env": "conf/dev", ".deep/tls.key": "other/blob" });
  await world.run(["--permission-mode", "default", "Look at @.env"]);
  expect(codes(world.results)).toEqual([...steps.map(() => "PERMISSION_UNAVAILABLE"), "ran", "PERMISSION_UNAVAILABLE"]);
  expect(world.requests.at(-1)!.text).not.toContain("4711");
});

test("settings and git hooks are guarded where their links lead, and a denial holds for a link's own name", async () => {
  await using world = await worldThatRuns(
    [write("shared/rules.yaml"), write("hooks/pre-push"), read("sub/private.txt"), write("shared/other.yaml")],
    { git: true, files: { "shared/rules.yaml": "version: 1\n", "hooks/README": "", "a.txt": "" } },
  );
  link(world, {
    ".bettercode/permissions.yaml": "shared/rules.yaml",
    ".git/hooks": "hooks",
    "sub/private.txt": "a.txt",
  });
  await world.run(["--deny", "read_file(**/private.txt)", "Go"]);
  expect(codes(world.results)).toEqual([
    "PERMISSION_UNAVAILABLE",
    "PERMISSION_UNAVAILABLE",
    "PERMISSION_DENIED",
    "ran",
  ]);
});

test("a hard link carries no write past the rules for the file's other names", async () => {
  const names = { twin: "a.txt", denied: "private/p", secret: ".env", git: ".git/config", outside: "../home/kept" };
  const steps = Object.keys(names).flatMap((name) => [write(name), sh(`echo changed >> ${name}`)]);
  await using world = await worldThatRuns([together(...steps, sh("rm outside"))], {
    git: true,
    args: ["--deny", "write_file(private/**)"],
    files: { "a.txt": "", "private/p": "", ".env": "" },
    homeFiles: { kept: "" },
  });
  for (const [name, other] of Object.entries(names)) linkSync(world.path(other), world.path(name));
  await world.run("Go");
  expect(codes(world.results).slice(2)).toEqual([
    ...Array(2).fill("PERMISSION_DENIED"),
    ...Array(6).fill("PERMISSION_UNAVAILABLE"),
    "ran",
  ]);
  expect(world.results[8]).toContain("hard link");
  expect(["a.txt", "private/p", ".env", "../home/kept"].map((it) => world.read(it))).toEqual(["changed\n", "", "", ""]);
});

test("a source file that pnpm has linked into node_modules is written unasked, and one from its store is not", async () => {
  const steps = ["lib/a.js", "node_modules/.pnpm/dep/b.js"].map((path) => sh(`echo changed > ${path}`));
  await using world = await worldThatRuns([together(...steps)], {
    files: { "lib/a.js": "", "node_modules/.pnpm/lib/package.json": {}, "node_modules/.pnpm/dep/b.js": "" },
  });
  linkSync(world.path("lib/a.js"), world.path("node_modules/.pnpm/lib/a.js"));
  linkSync(world.path("node_modules/.pnpm/dep/b.js"), world.path("../home/stored"));
  await world.run("Go");
  expect(codes(world.results)).toEqual(["ran", "PERMISSION_UNAVAILABLE"]);
});
