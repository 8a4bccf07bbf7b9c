import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/compile";
import { call, startWorld, type World } from "../support";
import { type Launch, PipedProcess } from "../support/process";

const RELEASE = join(ROOT, "dist", "release");
const MINUTES = 600_000;

/** A world whose model searches and runs a command, which takes the embedded ripgrep and a shell. */
const startTask = () =>
  startWorld({
    files: { "a.txt": "needle\n" },
    script: [call("search_code", { pattern: "needle" }), call("run_command", { command: "echo $((6*7))" }), "Done."],
  });

async function succeed(launch: Launch) {
  const outcome = await new PipedProcess(launch).exited;
  expect(outcome.exitCode, outcome.stdout + outcome.stderr).toBe(0);
  return outcome.stdout.trim();
}

async function runTask(world: World, command: string[], env: Launch["env"]) {
  const args = ["--permission-mode", "allow", "Look around."];
  expect(await succeed({ command: [...command, ...args], cwd: world.project, env })).toEndWith("Done.");
  expect(world.results).toEqual([expect.stringContaining("a.txt"), expect.stringContaining("42")]);
}

/** A PATH that holds only these programs and the basic ones. */
function pathWith(world: World, ...programs: string[]): string {
  const folder = join(world.root, "path");
  mkdirSync(folder);
  for (const name of [..."sh bash env tar gzip grep cut uname mkdir mktemp mv rm chmod".split(" "), ...programs])
    symlinkSync(Bun.which(name)!, join(folder, name));
  return folder;
}

// Opt-in, since these download packages and take minutes. They install what is committed.
describe.skipIf(!process.env.TEST_INSTALL_ROUTES)("in an empty home, a task runs", () => {
  test.skipIf(!existsSync(RELEASE))(
    "from install.sh, without Node or Bun",
    async () => {
      await using world = await startTask();
      using release = Bun.serve({
        hostname: "127.0.0.1",
        port: 0,
        fetch: ({ url }) => new Response(Bun.file(join(RELEASE, new URL(url).pathname))),
      });
      const env = {
        ...world.env,
        PATH: pathWith(world, "curl", "sha256sum"),
        BETTERCODE_RELEASE_URL: release.url.href,
      };
      await succeed({ command: ["sh", "-c", `curl -fsSL ${release.url.href}install.sh | sh`], cwd: world.home, env });
      await runTask(world, [join(world.home, ".local/bin/bettercode")], env);
      expect(world.read("../home/.local/share/bettercode/THIRD-PARTY-LICENSES.txt")).toContain("ripgrep");
    },
    MINUTES,
  );

  test.each(["a tarball", "a git URL"])(
    "from npm, given %s",
    async (source) => {
      await using world = await startTask();
      const npm = (...args: string[]) => succeed({ command: ["npm", ...args], cwd: world.root, env: process.env });
      const spec = source === "a git URL" ? `git+file://${ROOT}` : `./${await npm("pack", "--silent", ROOT)}`;
      await npm("install", "--global", "--prefix", join(world.home, "npm"), spec);
      await runTask(world, [join(world.home, "npm/bin/bettercode")], { ...world.env, PATH: pathWith(world, "node") });
    },
    MINUTES,
  );

  test(
    "from npm start in a fresh clone, with only Node and git",
    async () => {
      await using world = await startTask();
      const clone = join(world.root, "clone");
      world.git("clone", "--quiet", ROOT, clone);
      const PATH = pathWith(world, "node", "npm", "npx", "git");
      const start = ["npm", "--prefix", clone, "start", "--"];
      // Only the install gets this machine's environment, for its registry settings.
      await succeed({ command: [...start, "--version"], cwd: world.project, env: { ...process.env, PATH } });
      await runTask(world, start, { ...world.env, PATH });
    },
    MINUTES,
  );
});
