import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/compile";
import { PLAIN } from "../services/mcp/servers";
import { BINARY, call, DUMMY_KEY, startWorld, type World, type WorldOptions } from "../support";
import { PipedProcess } from "../support/process";
import { BLOCKS } from "./pages";

const example = (path: string, language: string) =>
  BLOCKS.find((block) => block.path === path && block.language === language)!.code;

/** Each variable that the example names is set. */
function worldFor(code: string, options: WorldOptions) {
  const env = Object.fromEntries(Array.from(code.matchAll(/\$\{(\w+)/g), ([, name]) => [name, DUMMY_KEY]));
  return startWorld({ env, ...options });
}

/** The home's `bin` holds stand-ins for the programs that would reach the network. */
function useOwnPrograms(world: World) {
  world.env.PATH = `${world.home}/bin:${world.env.PATH}`;
}

function runScript(world: World, script: string, env = {}) {
  world.writeHome({ "bin/bettercode": `#!/bin/sh\nexec "${BINARY}" "$@"` });
  useOwnPrograms(world);
  world.server.allowNewConversation();
  return new PipedProcess({ command: ["bash", "-ec", script], cwd: world.project, env: { ...world.env, ...env } })
    .exited;
}

async function dataOf(world: World, ...args: string[]) {
  const run = await world.run(["--output", "json", ...args]);
  expect(run.exitCode, run.stdout).toBe(0);
  return run.result.data;
}

/** How to try each kind of example. Each is told the text, and what a YAML parser makes of it. */
const TRIALS = {
  async settings(code) {
    await using world = await worldFor(code, { files: { "example.yaml": code } });
    expect(await world.run(["--config", "example.yaml", "/status"])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("example.yaml"),
    });
  },
  async rules(code, { rules }) {
    await using world = await worldFor(code, { homeFiles: { ".bettercode/permissions.yaml": code } });
    const { stdout } = await world.run("/permission");
    for (const { expression } of rules) expect(stdout).toContain(expression);
  },
  async hooks(code, { hooks }) {
    await using world = await worldFor(code, { homeFiles: { ".bettercode/hooks.yaml": code } });
    expect((await dataOf(world, "/hooks")).hooks).toMatchObject(hooks.map(({ event }) => ({ event })));
  },
  async servers(code, { servers }) {
    using refusing = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("", { status: 401 }) });
    const homeFiles = {
      ".bettercode/mcp.yaml": code.replace(/https:\/\/[^/]+\//g, refusing.url.href),
      "bin/npx": `#!/bin/sh\nexec "${process.execPath}" "${PLAIN}"`,
    };
    await using world = await worldFor(code, { homeFiles });
    useOwnPrograms(world);
    expect(await dataOf(world, "mcp", "list")).toMatchObject(
      Object.values<any>(servers).map(({ url }) =>
        url ? { lastError: expect.stringContaining("refused our credentials") } : { state: "connected" },
      ),
    );
  },
  async script(code, { name, schema, script, permission }) {
    const folder = ".bettercode/skills/changelog";
    await using world = await startWorld({
      files: { "CHANGELOG.md": "## 2\n## 1\n" },
      homeFiles: {
        [`${folder}/SKILL.md`]: example("docs/skills.md", "markdown"),
        [`${folder}/tools/count.tool.yaml`]: code,
        [`${folder}/tools/${schema}`]: { type: "object" },
        [`${folder}/tools/${script}`]: example("docs/skills.md", "js"),
      },
      script: [call("use_tool", { name, arguments: { [permission.targetArgument]: "CHANGELOG.md" } }), "Done."],
    });
    await world.run("/changelog 2");
    expect(world.results).toEqual(["2 entries"]);
  },
  async jobs(_, { jobs }) {
    const { run, env } = jobs.task.steps.find((step) => step.run);
    await using world = await startWorld({
      git: true,
      provider: { prices: { input: 1, output: 1 } },
      homeFiles: { "bin/npm": "#!/bin/sh\n" },
      script: [call("write_file", { path: "a.txt", content: "Mended\n" }), "Done."],
    });
    expect(env.TASK).toBeDefined();
    const outcome = await runScript(world, run, { TASK: "-Mend $(it)", RUNNER_TEMP: world.root });
    expect(outcome.exitCode, outcome.stderr).toBe(0);
    expect(world.requests[0].text).toContain("-Mend $(it)");
    expect(world.read("../run.patch")).toContain("+Mended");
  },
};

const YAML_EXAMPLES = BLOCKS.filter(({ language }) => language === "yaml").map(({ path, code }) => {
  const data: any = Bun.YAML.parse(code);
  return { path, code, data, kind: Object.keys(TRIALS).find((key) => key in data) ?? "settings" };
});
const onPosix = test.skipIf(process.platform === "win32");

onPosix.each(YAML_EXAMPLES)("the $kind of $path work", ({ kind, code, data }) => TRIALS[kind](code, data));

test("config.yaml works with its examples switched on", () =>
  TRIALS.settings(readFileSync(join(ROOT, "config.yaml"), "utf8").replace(/^# (?=\w+:$| )/gm, "")));

onPosix("the hooks refuse an edit, and hand the formatter its file", async () => {
  const edit = (path: string) => call("edit_file", { path, old_text: "a", new_text: "b" });
  await using world = await startWorld({
    files: { "migrations/1.sql": "a", "my file.ts": "a" },
    homeFiles: {
      ".bettercode/hooks.yaml": example("docs/hooks.md", "yaml"),
      "bin/jq": `#!/bin/sh\nexec "${process.execPath}" -p "(await Bun.stdin.json())$2"`,
      "bin/npx": '#!/bin/sh\nfor file; do :; done; echo formatted > "$file"',
    },
    script: [edit("migrations/1.sql"), edit("my file.ts"), "Done."],
  });
  useOwnPrograms(world);
  await world.run(["--permission-mode", "allow", "Go"]);
  expect(world.results[0]).toStartWith("HOOK_DENIED");
  expect([world.read("migrations/1.sql"), world.read("my file.ts")]).toEqual(["a", "formatted\n"]);
});

onPosix("`mcp add` writes the servers of the example file", async () => {
  await using world = await startWorld();
  const adds = example("docs/mcp.md", "sh").match(/^bettercode mcp add .*/gm)!;
  expect(await runScript(world, adds.join("\n"))).toMatchObject({ exitCode: 0 });
  const written = Bun.YAML.parse(world.read("../home/.bettercode/mcp.yaml"));
  expect(written).toMatchObject(Bun.YAML.parse(example("docs/mcp.md", "yaml")) as object);
});

test("the skill, the role, the memory and the includes reach the model", async () => {
  const pages = ["instructions", "memory", "skills", "sub-agents"].map((name) => `docs/${name}.md`);
  expect(BLOCKS.filter(({ language }) => language === "markdown").map(({ path }) => path)).toEqual(pages);
  const [includes, memory, skill, role] = pages.map((path) => example(path, "markdown"));
  await using world = await startWorld({
    files: {
      "AGENTS.md": includes,
      "docs/style.md": "Keep it short.",
      ".bettercode/memory/example.md": memory,
      ".bettercode/skills/changelog.md": skill,
      ".bettercode/agents/example.md": role,
    },
    script: ["Done."],
  });
  await world.run("/changelog 1.2.3");
  const descriptions = [memory, skill, role].map((code) => /^description: (.*)/m.exec(code)![1]);
  for (const text of ["Keep it short.", "for 1.2.3 in", ...descriptions])
    expect(world.requests[0].text).toContain(text);
});
