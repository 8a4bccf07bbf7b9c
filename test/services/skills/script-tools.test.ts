import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { BINARY, call, startWorld } from "../../support";
import { PipedProcess } from "../../support/process";

const COUNT = `import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { unit } from "units";
let input = "";
if (import.meta.main && import.meta.url === pathToFileURL(process.argv[1]).href) {
  process.stdin.on("data", (chunk) => (input += chunk)).on("end", () => {
    const { file } = JSON.parse(input);
    if (file === "garbled") return console.log("oops");
    if (file === "refused") return console.log(JSON.stringify({ ok: false, error: { message: "Not that one." } }));
    console.log(JSON.stringify({ ok: true, output: readFileSync(file).length + unit + (process.env.FROM_DOTENV ?? "") }));
  });
}`;

function skillFiles(tool: object = {}, keys = "") {
  const folder = ".bettercode/skills/measure";
  return {
    [`${folder}/SKILL.md`]: `---\ndescription: Measures\ntools: [read_file]\n${keys}\n---\nMeasure with care.`,
    [`${folder}/tools/count.tool.yaml`]: {
      name: "count",
      description: "Count the bytes of a file.",
      schema: "count.schema.json",
      script: "./count.mjs",
      effect: "read_only",
      permission: { risk: "read", targetKind: "path", targetArgument: "file", pathIntent: "existing" },
      ...tool,
    },
    [`${folder}/tools/count.schema.json`]: { type: "object", properties: { file: { type: "string", maxLength: 20 } } },
    [`${folder}/tools/count.mjs`]: COUNT,
    [`${folder}/node_modules/units/package.json`]: { type: "module", exports: "./lib.js" },
    [`${folder}/node_modules/units/lib.js`]: 'export const unit = " bytes";',
  };
}
const files = { "a $(b).txt": "12345", ".env": "FROM_DOTENV=leaked" };
const load = call("load_skill", { name: "measure" });
const count = (file: string) => call("use_tool", { name: "count", arguments: { file } });

test("a skill's tool runs without Node, once the skill is active, under its permission profile", async () => {
  const calls = ["garbled", "refused", "a $(b).txt", "missing", "x".repeat(21), "a $(b).txt", "../outside"].map(count);
  await using world = await startWorld({
    homeFiles: skillFiles(),
    files,
    env: { PATH: "" },
    script: [count("a $(b).txt"), load, ...calls, "Done."],
  });
  await world.run("Go");
  expect(world.results).toEqual([
    expect.stringMatching(/^TOOL_NOT_FOUND/),
    expect.stringMatching(/^Loaded/),
    expect.stringMatching(/^EXECUTION_ERROR: .*JSON.*\noops$/),
    "EXECUTION_ERROR: Not that one.",
    "5 bytes",
    expect.stringMatching(/^EXECUTION_ERROR: The script exited with code 1[^]*ENOENT/),
    expect.stringMatching(/^INVALID_ARGUMENTS: .*too long/),
    "5 bytes",
    expect.stringMatching(/^PERMISSION_UNAVAILABLE/),
  ]);
});

test.if(Bun.which("node") !== null)("it finds every Node module, and what it forks is no agent", async () => {
  const tools = ".bettercode/skills/measure/tools";
  const script = `import { execFileSync, fork } from "node:child_process";
    import { once } from "node:events";
    import { builtinModules } from "node:module";
    const missing = [];
    for (const name of builtinModules) if (!name.startsWith("bun")) await import(name).catch(() => missing.push(name));
    const child = import.meta.dirname + "/child.cjs";
    const [forked] = await once(fork(child, { silent: true }), "message");
    const started = execFileSync(process.execPath, [child], { encoding: "utf8" });
    console.log(JSON.stringify({ ok: true, output: JSON.stringify({ missing, forked, started }) }));`;
  await using world = await startWorld({
    homeFiles: {
      ...skillFiles(),
      [`${tools}/count.mjs`]: script,
      [`${tools}/child.cjs`]: 'process.send ? process.send("sent") : console.log("printed");',
    },
    files,
    script: [load, count("a $(b).txt"), "Done."],
  });
  await world.run("Go");
  expect(world.results[1]).toBe(JSON.stringify({ missing: [], forked: "sent", started: "printed\n" }));
});

test("one with side effects needs approval, and is refused in Plan Mode", async () => {
  const turn = [load, count("a $(b).txt"), "Done."];
  await using world = await startWorld({
    homeFiles: skillFiles({ effect: "side_effect" }),
    files,
    script: [...turn, ...turn],
  });
  await world.run("Go");
  expect(world.results[1]).toStartWith("PERMISSION_UNAVAILABLE");
  await world.run(["--plan", "--permission-mode", "allow", "Go"]);
  expect(world.results[1]).toStartWith("TOOL_UNAVAILABLE");
});

test("a project's runs only once it is trusted, also in an isolated skill", async () => {
  const turn = [count("a $(b).txt"), "Done."];
  await using world = await startWorld({
    files: { ...files, ...skillFiles({}, "mode: isolated") },
    script: [...turn, ...turn],
  });
  await world.run("/measure");
  expect(world.results[0]).toStartWith("TOOL_NOT_FOUND");
  await world.run(["--trust", "/measure"]);
  expect(world.results).toEqual(["5 bytes"]);
});

test("it can take neither a built-in tool's name nor a script from outside its skill", async () => {
  await using world = await startWorld({ homeFiles: skillFiles({ name: "read_file" }) });
  expect(await world.run("/measure")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("Rename") });
  world.writeHome({ ...skillFiles({ script: "../../outside.mjs" }), ".bettercode/skills/outside.mjs": "" });
  expect((await world.run("/measure")).stderr).toMatch(/count.tool.yaml:4: script: /);
});

test("it runs when the executable is in ~/.bettercode, where npm's launcher builds it", async () => {
  await using world = await startWorld({
    homeFiles: skillFiles(),
    files,
    script: [load, count("a $(b).txt"), "Done."],
  });
  const built = join(world.home, ".bettercode/builds/one", basename(BINARY));
  cpSync(BINARY, built);
  world.server.allowNewConversation();
  await new PipedProcess({ command: [built, "Go"], cwd: world.project, env: world.env }).exited;
  expect(world.results[1]).toBe("5 bytes");
});
