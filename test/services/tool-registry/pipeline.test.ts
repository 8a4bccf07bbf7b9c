import { expect, test } from "bun:test";
import { call, startWorld, together } from "../../support";

const args = ["--permission-mode", "allow"];

test("calls that conflict run in the order given", async () => {
  await using world = await startWorld({
    args,
    script: [
      together(
        call("write_file", { path: "new/a.txt", content: "one\n" }),
        call("edit_file", { path: "new/a.txt", old_text: "one", new_text: "two" }),
        call("run_command", { command: "cp new/a.txt b.txt" }),
        call("read_file", { path: "b.txt" }),
      ),
      "Done.",
    ],
  });
  await world.run("Go");
  expect(world.results[3]).toContain("two");
});

test("calls that cannot conflict run at once", async () => {
  await using world = await startWorld({
    args,
    files: { "a.txt": "x" },
    script: [together(call("search_code", { pattern: "x" }), call("search_code", { pattern: "y" })), "Done."],
  });
  const { events } = await world.run(["--output", "json", "Go"]);
  const order = events.map(({ type }) => type).filter((type) => type === "tool_start" || type === "tool_result");
  expect(order).toEqual(["tool_start", "tool_start", "tool_result", "tool_result"]);
});

test("a path is judged where it leads after the calls before it have run", async () => {
  await using world = await startWorld({
    args,
    homeFiles: { "outside/keep": "" },
    script: [
      together(
        call("run_command", { command: "ln -s ../home/outside out" }),
        call("write_file", { path: "out/x", content: "x" }),
      ),
      "Done.",
    ],
  });
  await world.run("Go");
  expect(world.results[1]).toStartWith("PERMISSION_UNAVAILABLE");
  expect(world.exists("../home/outside/x")).toBe(false);
});

test("invalid arguments and unknown tools are errors that say what to do", async () => {
  await using world = await startWorld({
    args,
    script: [
      together(
        call("write_file", { path: "a.txt" }),
        call("write_file", { path: "a.txt", content: "x", mode: "append" }),
        call("teleport"),
        call("constructor"),
      ),
      "Done.",
    ],
  });
  await world.run("Go");
  expect(world.results[0]).toMatch(/^INVALID_ARGUMENTS: .*content/);
  expect(world.results[1]).toMatch(/^INVALID_ARGUMENTS: .*mode/);
  expect(world.results[2]).toMatch(/^TOOL_NOT_FOUND: .*use_tool/);
  expect(world.results[3]).toStartWith("TOOL_NOT_FOUND");
  expect(world.exists("a.txt")).toBe(false);
});

test("other agents' names work, null is left out, and rules see the real name", async () => {
  await using world = await startWorld({
    args: [...args, "--deny", "run_command(touch *)"],
    files: { "a.txt": "old\n" },
    script: [
      call("Read", { file_path: "a.txt", offset: null }),
      call("Edit", { file_path: "a.txt", old_string: "old", new_string: "new" }),
      call("bash", { command: "cat a.txt", description: "Show it", timeout: 60000 }),
      call("Bash", { command: "touch b.txt" }),
      "Done.",
    ],
  });
  await world.run("Go");
  expect(world.results[2]).toBe("new");
  expect(world.results[3]).toStartWith("PERMISSION_DENIED");
});

test("the catalog tool searches, describes and calls, under the real name", async () => {
  await using world = await startWorld({
    args: [...args, "--minimal", "--deny", "write_file"],
    files: { "a.txt": "hello\n" },
    script: [
      call("use_tool", { name: "regex search" }),
      call("use_tool", { name: "read_file" }),
      call("use_tool", { name: "read_file", arguments: { path: "a.txt" } }),
      call("use_tool", { name: "find_files", arguments: '{"pattern": "*.txt"}' }),
      call("use_tool", { name: "read_file", arguments: {} }),
      call("use_tool", { name: "write_file", arguments: { path: "b", content: "" } }),
      "Done.",
    ],
  });
  const { events } = await world.run(["--output", "json", "Go"]);
  expect(world.requests[0].text).toMatch(/Catalog: .*read_file/);
  expect(world.results[0]).toStartWith("search_code: ");
  expect(world.results[1]).toContain('"required":["path"]');
  expect(world.results[2]).toContain("hello");
  expect(world.results[3]).toBe("a.txt");
  expect(world.results[4]).toMatch(/^INVALID_ARGUMENTS.*"required":\["path"\]/s);
  expect(world.results[5]).toStartWith("PERMISSION_DENIED");
  expect(events.filter(({ type }) => type === "tool_result").at(2).tool).toBe("read_file");
});

test("tools.declare and tools.disable change a new session, and never a resumed one's prefix", async () => {
  await using world = await startWorld({
    config: { tools: { declare: ["job", "nonesuch"] } },
    script: ["Hi.", call("find_files", { pattern: "*" }), "Done."],
  });
  expect((await world.run("Hi")).stderr).toContain('tools.declare: No tool "nonesuch"');
  expect(world.requests[0].tools.map(({ name }) => name)).toContain("job");
  world.writeHome({ ".bettercode/config.yaml": { providers: [world.provider()], tools: { disable: ["find_files"] } } });
  await world.run(["-c", "Find"]);
  expect(world.requests[1].tools).toEqual(world.requests[0].tools);
  expect(world.results[0]).toStartWith("TOOL_UNAVAILABLE");
});

test("results are sent in the order of their calls, whichever ends first, and again so after a resume", async () => {
  await using world = await startWorld({
    files: { "a.txt": "needle\n" },
    script: [together(call("search_code", { pattern: "needle" }), call("nonesuch")), "Done.", "Again."],
  });
  const { events } = await world.run(["--output", "json", "Go"]);
  expect(events.filter(({ type }) => type === "tool_result").map(({ tool }) => tool)).toEqual([
    "nonesuch",
    "search_code",
  ]);
  await world.run(["-c", "More"]);
  expect(world.results).toEqual([expect.stringContaining("needle"), expect.stringContaining("TOOL_NOT_FOUND")]);
});
