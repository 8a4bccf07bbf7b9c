import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { call, startWorld } from "../../support";
import { codes } from "./scratch";

const sh = (command: string) => call("run_command", { command });
const write = (path: string) => call("write_file", { path, content: "new\n" });
const ruleFile = (effect: string, ...all: string[]) => ({
  version: 1,
  rules: all.map((expression) => ({ effect, expression })),
});
const LOCAL = ".bettercode/permissions.local.yaml";

test("with nobody to ask, the call is refused, the model goes on, and the run names the rule", async () => {
  const script = [sh("touch made"), sh("ls"), "Done."];
  await using world = await startWorld({ script: [...script, ...script] });
  const run = await world.run("Go");
  expect(codes(world.results)).toEqual(["PERMISSION_UNAVAILABLE", "ran"]);
  expect(run).toMatchObject({ exitCode: 1, stdout: "Done.\n" });
  expect(run.stderr).toContain("--allow 'run_command(touch *)'");
  expect(world.exists("made")).toBe(false);

  expect((await world.run(["--allow", "run_command(touch *)", "Go"])).exitCode).toBe(0);
  expect(world.exists("made")).toBe(true);
});

test("an untrusted project's denials count and its allows do not; a denial in any file wins", async () => {
  const script = [write("a.txt"), write("b.txt"), write("c.txt"), "Done."];
  await using world = await startWorld({
    files: {
      ".bettercode/permissions.yaml": ruleFile("deny", "write_file(b.txt)"),
      [LOCAL]: ruleFile("allow", "write_file(*.txt)"),
    },
    homeFiles: { ".bettercode/permissions.yaml": ruleFile("deny", "edit_file(c.txt)") },
    script: [...script, ...script],
  });
  await world.run("Go");
  expect(codes(world.results)).toEqual(["PERMISSION_UNAVAILABLE", "PERMISSION_DENIED", "PERMISSION_DENIED"]);
  await world.run(["--trust", "Go"]);
  expect(codes(world.results)).toEqual(["ran", "PERMISSION_DENIED", "PERMISSION_DENIED"]);
  expect(["a.txt", "b.txt", "c.txt"].filter((name) => world.exists(name))).toEqual(["a.txt"]);
});

test("/permission lists the rules in force, with where they came from", async () => {
  await using world = await startWorld({ files: { [LOCAL]: ruleFile("deny", "write_file(b.txt)") } });
  const { stdout } = await world.run(["--allow", "run_command(make *)", "/permission"]);
  expect(stdout).toMatch(/allow +run_command\(make \*\) +--allow\s+deny +write_file\(b\.txt\) +\.bettercode/);
});

test("an invalid rule stops start-up, with its file and line", async () => {
  const text = "version: 1\nrules:\n  - effect: deny\n    expression: run_comand(git push *)\n";
  await using world = await startWorld({ files: { ".bettercode/permissions.yaml": text } });
  const run = await world.run("Go");
  expect(run.exitCode).toBe(2);
  expect(run.stderr).toMatch(/permissions\.yaml:4: .*Did you mean run_command\?/);
  expect(await world.run(["--deny", "git push", "Go"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("--deny"),
  });
});

test("a rule file with a BOM, CRLF and other letter case holds like a clean one", async () => {
  const text =
    "\uFEFFversion: 1\r\n\r\nrules:\r\n  # 禁止\r\n  - effect: Deny\r\n    expression: ' Write_File( 说明.md ) '\r\n";
  await using world = await startWorld({ files: { [LOCAL]: text }, script: [write("说明.md"), "Done."] });
  await world.run(["--permission-mode", "allow", "Go"]);
  expect(codes(world.results)).toEqual(["PERMISSION_DENIED"]);
});

test("a denied or secret file stays out of searches, and forbidden patterns hold in allow mode", async () => {
  await using world = await startWorld({
    files: { "private/pin.txt": "pin 4711\n", "db.key": "key 4711\n", "a.txt": "open 4711\n" },
    config: { security: { forbidden_write_patterns: ["*.lock", "dist/*"] } },
    script: [
      call("search_code", { pattern: "4711" }),
      sh("grep -r 4711 ."),
      write("sub/x.lock"),
      sh("echo > dist/a/b"),
      "Done.",
    ],
  });
  await world.run(["--permission-mode", "allow", "--deny", "read_file(private/pin.txt)", "Go"]);
  expect(world.results[0]).toContain("open 4711");
  expect(world.results.join()).not.toMatch(/(pin|key) 4711/);
  expect(codes(world.results)).toEqual(["ran", "PERMISSION_UNAVAILABLE", "PERMISSION_DENIED", "PERMISSION_DENIED"]);
});

test("a link out of the project asks in allow mode and shows the real path; a denial carries a message", async () => {
  await using world = await startWorld({ script: [write("assets/b.txt"), "Done."] });
  mkdirSync(join(world.root, "outside"));
  symlinkSync(join(world.root, "outside"), world.path("assets"));
  const terminal = world.terminal(["--permission-mode", "allow", "Go"], { cols: 200 });
  await terminal.waitFor("[d]eny");
  expect(terminal.text()).toContain(`${join(world.root, "outside/b.txt")}, outside the project`);
  terminal.type("d 用 src 吧\r");
  await terminal.exited;
  expect(world.results[0]).toBe("PERMISSION_DENIED: The user refused, and says: 用 src 吧");
  expect(world.exists("assets/b.txt")).toBe(false);
});

test("s holds for the session; p saves a pattern, no heredoc body, beside the earlier rules and comments", async () => {
  const heredoc = sh(`printenv -0 "$(cat <<'EOF'\nit's "BODY" * )\nEOF\n)"`);
  await using world = await startWorld({
    files: { [LOCAL]: "# mine\nversion: 1\nrules:\n  - { effect: deny, expression: write_file(a.txt) }\n" },
    script: [sh("touch one"), sh("touch two"), heredoc, "Done.", heredoc, write("a.txt"), sh("touch three"), "Done."],
  });
  const terminal = world.terminal("Go", { cols: 200 });
  await terminal.waitFor(/touch \*[^]*\[d\]eny/);
  terminal.type("s\r");
  await terminal.waitFor(/printenv \*[^]*\[d\]eny/);
  terminal.type("p\r");
  await terminal.exited;
  expect(world.exists("two")).toBe(true);
  expect(world.read(LOCAL)).toStartWith("# mine\n");
  expect(world.read(LOCAL)).not.toMatch(/BODY|touch/);

  await world.run("Go");
  expect(codes(world.results)).toEqual(["ran", "PERMISSION_DENIED", "PERMISSION_UNAVAILABLE"]);
});

test("Plan Mode refuses changes in any mode, says so once, and says when it is over", async () => {
  await using world = await startWorld({
    args: ["--permission-mode", "allow"],
    script: [write("a.txt"), sh("touch b"), sh("ls > c"), sh("ls"), "A plan.", write("a.txt"), "Done."],
  });
  await world.run(["--plan", "Go"]);
  expect(codes(world.results)).toEqual(["TOOL_UNAVAILABLE", "TOOL_UNAVAILABLE", "TOOL_UNAVAILABLE", "ran"]);
  await world.run(["--continue", "Do it"]);
  expect(world.requests.at(-1)?.text.match(/Plan Mode is o\w+/g)).toEqual(["Plan Mode is on", "Plan Mode is off"]);
  expect(world.read("a.txt")).toBe("new\n");
});

test.each([
  [["--plan", "--permission-mode", "allow"], "TOOL_UNAVAILABLE"],
  [["--permission-mode", "strict"], "PERMISSION_DENIED"],
  [["--permission-mode", "allow", "--deny", "write_file(a.txt)"], "PERMISSION_DENIED"],
  [["--allow", "write_file(a.txt)"], "ran"],
])("a sub-agent whose role asks for allow mode has its parent's rights under %j", async (args, expected) => {
  const role = "---\nname: writer\ndescription: Writes\ntools: [write_file]\npermission_mode: allow\n---\nWrite.\n";
  let result = "";
  await using world = await startWorld({
    homeFiles: { ".bettercode/agents/writer.md": role },
    script: [call("agent", { role: "writer", task: "Make the file" }), "Done."],
    routes: [
      { when: "Make the file", script: [write("a.txt"), ({ results }) => ((result = results[0] ?? ""), "Tried.")] },
    ],
  });
  await world.run([...args, "Go"]);
  expect(codes([result])).toEqual([expected]);
  expect(world.exists("a.txt")).toBe(expected === "ran");
});

test("when the project is the home folder, a write asks even in allow mode", async () => {
  await using world = await startWorld({ script: [write("a.txt"), "Done."] });
  await world.run(["--permission-mode", "allow", "Go"], { cwd: world.home });
  expect(codes(world.results)).toEqual(["PERMISSION_UNAVAILABLE"]);
});
