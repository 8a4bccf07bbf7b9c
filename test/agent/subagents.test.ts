import { describe, expect, test } from "bun:test";
import { call, PROTOCOLS, startWorld, together } from "../support";
import { child, count, isChild, never, role } from "./delegation";

const args = ["--permission-mode", "allow"];
const agent = (task: string, rest = {}) => call("agent", { task, ...rest });
const write = (path: string, content = "x\n") => call("write_file", { path, content });
const lastOf = (world, inChild: boolean) => world.requests.findLast((request) => isChild(request) === inChild);

test("defined sub-agents start with no history, run at once, and report; their cost counts", async () => {
  const bothAsked = Promise.withResolvers<void>();
  const usage = { input: 1000, output: 0 };
  await using world = await startWorld({
    provider: { prices: { input: 1000, output: 0 } },
    script: [
      { ...together(agent("Count sheep"), agent("Count goats", { role: "explore" })), usage },
      { text: "Done.", usage },
    ],
    routes: [
      child("Count sheep", [() => bothAsked.promise.then(() => ({ text: "3 sheep", usage }))]),
      child("Count goats", [() => (bothAsked.resolve(), { text: "2 goats", usage })]),
    ],
  });
  const { result } = await world.run(["--output", "json", "A private task"]);
  expect(lastOf(world, false).results.sort()).toEqual(["2 goats", "3 sheep"]);
  expect(lastOf(world, true).text).not.toContain("A private task");
  expect(lastOf(world, true).tools).toEqual(world.requests[0].tools);
  expect(result).toMatchObject({ exitCode: 0, cost: 4 });
  expect((await world.run(["-c", "/tasks"])).stdout).toMatch(
    /sa-2 +completed +1 +1000 +0% +\$1.00 +explore: Count goats/,
  );
  expect((await world.run(["-c", "/tasks sa-1 transcript"])).stdout).toMatch(/Count sheep.*3 sheep/s);
});

describe.each(PROTOCOLS)("%s", (protocol) => {
  test("a fork extends its parent's last request, cannot delegate, and reports once before the run ends", async () => {
    const parentDone = Promise.withResolvers<void>();
    await using world = await startWorld({
      protocol,
      files: { "a.txt": "hello\n" },
      script: [
        call("read_file", { path: "a.txt" }, { reasoning: "Hmm." }),
        agent("Review it", { type: "fork" }),
        () => (parentDone.resolve(), "Waiting."),
        "All done.",
      ],
      routes: [child("Review it", [() => parentDone.promise.then(() => agent("Deeper")), "Looks fine"])],
    });
    expect((await world.run("Go")).stdout).toEndWith("All done.\n");
    const [parent, fork] = [world.requests[1], world.requests.find(isChild)];
    const bytes = (request) =>
      JSON.stringify(request.body, (key, value) => (key === "cache_control" ? undefined : value));
    const { tools, system, instructions, messages, input } = JSON.parse(bytes(parent));
    for (const part of [tools, system ?? instructions ?? "", messages ?? input]) {
      expect(bytes(fork)).toContain(JSON.stringify(part).replace(/[\]}"]+$/, ""));
    }
    expect(lastOf(world, true).results.at(-1)).toContain("may not call agent");
    expect(count(lastOf(world, false).text, "Looks fine")).toBe(1);
  });
});

test("past the foreground time-out the same task goes on, narrowed to its background tools", async () => {
  const moved = Promise.withResolvers<void>();
  await using world = await startWorld({
    args,
    config: { subagents: { foreground_timeout_ms: 1 } },
    homeFiles: { ".bettercode/agents/scribe/AGENT.md": role("background_tools: [read_file]") },
    script: [
      agent("Write it", { role: "scribe" }),
      () => (moved.resolve(), call("use_tool", { name: "tasks", arguments: { action: "wait" } })),
      call("use_tool", { name: "tasks", arguments: { action: "read", id: "sa-1" } }),
      "Done.",
    ],
    routes: [child("Write it", [() => moved.promise.then(() => write("a.txt")), "Not allowed"])],
  });
  await world.run("Go");
  expect(world.exists("a.txt")).toBe(false);
  expect(count(world.requests.at(-2).text, "Not allowed")).toBe(1);
  expect(world.results).toEqual([
    expect.stringContaining("runs in the background"),
    expect.stringContaining("the report follows"),
    expect.stringContaining("Not allowed"),
  ]);
});

test.each([
  ["Plan Mode", ["--plan", ...args], {}, "TOOL_UNAVAILABLE"],
  ["a strict parent", ["--permission-mode", "strict"], {}, "PERMISSION_DENIED"],
  ["the parent's deny rule", [...args, "--deny", "write_file"], {}, "PERMISSION_DENIED"],
  ["subagents.denied_tools", args, { subagents: { denied_tools: ["write_file"] } }, "TOOL_UNAVAILABLE"],
])("a role that allows writing cannot write against %s", async (_, args, config, code) => {
  await using world = await startWorld({
    args,
    config,
    homeFiles: { ".bettercode/agents/bold.md": role("tools: [write_file]\npermission_mode: allow") },
    script: [agent("Write it", { role: "bold" }), "Done."],
    routes: [child("Write it", [write("a.txt"), "Tried."])],
  });
  await world.run("Go");
  expect(lastOf(world, true).results[0]).toStartWith(code);
  expect(world.exists("a.txt")).toBe(false);
});

test("a sub-agent has its parent's grants, and its report names what needed approval", async () => {
  await using world = await startWorld({
    args: ["--allow", "write_file(granted.txt)"],
    script: [agent("Write both"), "Done."],
    routes: [child("Write both", [together(write("granted.txt"), write("other.txt")), "One worked."])],
  });
  await world.run("Go");
  expect([world.exists("granted.txt"), world.exists("other.txt")]).toEqual([true, false]);
  expect(world.results[0]).toMatch(/One worked.*want of approval.*write_file\(other.txt\)/s);
});

test("a sub-agent's edit is never lost to its parent's stale write", async () => {
  const read = call("read_file", { path: "a.txt" });
  await using world = await startWorld({
    args,
    files: { "a.txt": "one\n" },
    script: [read, agent("Change it"), write("a.txt", "parent\n"), "Done."],
    routes: [child("Change it", [read, write("a.txt", "child\n"), "Changed."])],
  });
  await world.run("Go");
  expect(world.results[2]).toContain("changed");
  expect(world.read("a.txt")).toBe("child\n");
});

test("roles: the project's wins, a broken one never falls back, Claude Code's load, and tiers map", async () => {
  await using world = await startWorld({
    args,
    files: {
      ".bettercode/agents/general.md": role("max_iterations: many"),
      ".bettercode/agents/twin.md": `\ufeff${role("model: haiku\nmax_iterations: 1", "项目的角色").replaceAll("\n", "\r\n")}`,
      ".claude/agents/reader.md": role("name: reader\ntools: Read, Grep\nmodel: sonnet\ncolor: red"),
    },
    homeFiles: { ".bettercode/agents/twin.md": role("", "The user's role") },
    script: [agent("Any"), agent("Twin task", { role: "twin" }), agent("Read task", { role: "reader" }), "Done."],
    routes: [child("Twin task", [call("find_files", { pattern: "*" })]), child("Read task", [write("a.txt"), "No."])],
  });
  const providers = [world.provider({ default: true }), world.provider({ name: "cheap", model: "small-model" })];
  world.writeHome({ ".bettercode/config.yaml": { providers, agent_models: { haiku: "cheap" } } });
  const { stderr } = await world.run("Go");
  expect(stderr).toMatch(/Role general is disabled.*general.md:3.*max_iterations/);
  expect(world.results[0]).toStartWith("SUBAGENT_UNAVAILABLE");
  expect(world.results[1]).toMatch(/^SUBAGENT_FAILED.*limit of 1 steps/s);
  const twin = world.requests.find(isChild);
  expect([twin.body.model, twin.text.includes("项目的角色")]).toEqual(["small-model", true]);
  expect(lastOf(world, true).body.model).toBe("test-model");
  expect(lastOf(world, true).results[0]).toContain("only: read_file, search_code");
});

test.each(["SIGINT", "SIGKILL"] as const)(
  "after %s, the resumed model hears once that its task was cut short",
  async (signal) => {
    await using world = await startWorld({
      script: [agent("Slow job", { background: true }), "Waiting.", "Noted.", "Again."],
      routes: [child("Slow job", [never])],
    });
    const first = world.spawn("Go");
    await Promise.all([first.waitFor("waiting for tasks"), world.server.request(2)]);
    first.kill(signal);
    await first.exited;
    await world.requests.find(isChild).closed;
    await world.run(["-c", "And?"]);
    await world.run(["-c", "And now?"]);
    expect(world.requests.at(-1).text.match(/subagent_result sa-1 .* stopped/g)).toHaveLength(1);
  },
);

test("a worktree starts from the uncommitted files, is kept with changes, and removed without", async () => {
  await using world = await startWorld({
    args,
    git: true,
    files: { "a.txt": "committed\n", ".gitignore": "*.log\n" },
    homeFiles: { ".bettercode/agents/apart.md": role("isolation: worktree") },
    script: [...["Look", "Change", "Log"].map((task) => agent(`${task} there`, { role: "apart" })), "Done."],
    routes: [
      child("Look there", [call("run_command", { command: "cat a.txt new.txt" }), (request) => request.results[0]]),
      child("Change there", [call("run_command", { command: "echo child >> a.txt" }), "Changed."]),
      child("Log there", [write("only.log"), "Logged."]),
    ],
  });
  world.write({ "a.txt": "edited\n", "new.txt": "untracked\n" });
  const before = world.git("status", "--porcelain");
  await world.run("Go");
  const [looked, changed, logged] = world.results;
  expect(looked).toMatch(/^edited\nuntracked.*worktree was removed/s);
  expect(logged).toContain("is kept");
  expect(world.git("status", "--porcelain")).toBe(before);
  expect(count(world.git("worktree", "list"), "\n")).toBe(3);
  expect(Bun.spawnSync(["sh", "-c", changed.split("To take it: ")[1]], { cwd: world.project }).exitCode).toBe(0);
  expect(world.read("a.txt")).toBe("edited\nchild\n");
});

test("a worktree outside git is an error that says why", async () => {
  await using world = await startWorld({
    homeFiles: { ".bettercode/agents/apart.md": role("isolation: worktree") },
    script: [agent("Go there", { role: "apart" }), "Done."],
  });
  await world.run("Go");
  expect(world.results[0]).toMatch(/^SUBAGENT_FAILED.*git repository with a commit/s);
});
