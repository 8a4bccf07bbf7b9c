import { expect, test } from "bun:test";
import { join } from "node:path";
import { call, startWorld, together, type World, type WorldOptions } from "../../support";

const ALLOW = ["--permission-mode", "allow"];
const command = (command: string) => ({ type: "command", command });
const prompt = (prompt: string) => ({ type: "prompt", prompt });
const when = (field: string, match: string, value: unknown, more = {}) => ({ field, match, value, ...more });
const RECORD = command("cat >> events.jsonl");
const lines = (world: World, path: string) =>
  world
    .read(path)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const write = (path: string, content = "x") => call("write_file", { path, content });

const worldWith = (hooks: object[], options: WorldOptions = {}) =>
  startWorld({ ...options, homeFiles: { ".bettercode/hooks.yaml": { version: 1, hooks } } });

test("the ten events fire in order, with their fields", async () => {
  const order = [
    "system_start",
    "session_start",
    "turn_start",
    "user_message",
    "assistant_message",
    "pre_tool_use",
    "post_tool_use",
    "assistant_message",
    "turn_end",
    "session_end",
    "system_stop",
  ];
  await using world = await worldWith(
    [...new Set(order)].map((event) => ({ event, action: RECORD })),
    { files: { "a.txt": "你好\n" }, script: [call("Read", { file_path: "./a.txt" }), "Done."] },
  );
  const { result } = await world.run(["--output", "json", "Read it"]);
  const events = lines(world, "events.jsonl");
  expect(events.map(({ event }) => event)).toEqual(order);
  expect(events).toMatchObject([
    { system: { reason: "startup" }, projectRoot: world.project },
    { session: { id: result.session, reason: "startup" } },
    { turn: { mode: "act", task: "Read it" } },
    { message: { role: "user", content: "Read it" } },
    { message: { toolCalls: [{ name: "Read" }] } },
    { tool: { name: "read_file", arguments: { path: "a.txt" } } },
    { tool: { result: { ok: true, output: expect.stringContaining("你好") } } },
    { message: { role: "assistant", content: "Done." } },
    { turn: { id: events[2].turn.id, stopReason: "completed" } },
    { session: { reason: "shutdown" } },
    { system: { reason: "shutdown" } },
  ]);
});

test.skipIf(process.platform === "win32")(
  "an interrupted turn is recorded, and its hooks run before the session's",
  async () => {
    await using world = await worldWith(
      ["turn_end", "session_end"].map((event) => ({ event, action: RECORD })),
      {
        script: [{ text: "Never ends", cut: { afterEvents: 1, how: "hang" } }],
      },
    );
    const running = world.spawn(["--output", "json", "Go"]);
    await world.server.request(0);
    running.kill("SIGINT");
    expect((await running.exited).events).toContainEqual(
      expect.objectContaining({ type: "turn_end", reason: "interrupted" }),
    );
    expect(lines(world, "events.jsonl")).toMatchObject([
      { turn: { stopReason: "cancelled" } },
      { event: "session_end" },
    ]);
  },
);

test("a denial reaches the model and ends the chain, however the path is spelled", async () => {
  const onVault = {
    all: [when("tool.arguments.path", "glob", "vault/**"), when("tool.name", "exact", "read_file", { negate: true })],
  };
  await using world = await worldWith(
    [
      {
        event: "pre_tool_use",
        if: onVault,
        action: command(`echo noise >&2; echo '{"decision":"deny","reason":"不许"}'`),
      },
      { event: "pre_tool_use", action: RECORD },
    ],
    { script: [write("./src/../vault/a"), () => write(world.path("vault/b")), write("open"), "Done."] },
  );
  await world.run([...ALLOW, "Go"]);
  expect(world.results.slice(0, 2)).toEqual(["HOOK_DENIED: 不许", "HOOK_DENIED: 不许"]);
  expect([world.exists("vault"), world.exists("open")]).toEqual([false, true]);
  expect(lines(world, "events.jsonl")).toHaveLength(1);
});

test("an allow grants nothing", async () => {
  const allow = { event: "pre_tool_use", action: command(`echo '{"decision":"allow"}'`) };
  await using world = await worldWith([allow], { script: [write("a"), "Done."] });
  await world.run("Go");
  expect(world.results[0]).toStartWith("PERMISSION_UNAVAILABLE");
});

test("a guard that fails closes the gate, unless it says to continue; any failure is logged and shown", async () => {
  const guard = (path: string, line: string, more = {}) => ({
    event: "pre_tool_use",
    if: { any: [when("tool.arguments.path", "exact", path)] },
    action: command(line),
    ...more,
  });
  const paths = ["crash", "babble", "slow", "lenient"];
  await using world = await worldWith(
    [
      guard("crash", "echo broken >&2; exit 2"),
      guard("babble", "echo fine"),
      guard("slow", "sleep 60", { timeout_ms: 50 }),
      guard("lenient", "exit 1", { on_error: "continue" }),
      { event: "post_tool_use", action: command("exit 7") },
    ],
    {
      script: [
        write("crash"),
        write("babble"),
        call("find_files", { pattern: "*" }),
        write("slow"),
        write("lenient"),
        "Done.",
      ],
    },
  );
  const run = await world.run([...ALLOW, "Go"]);
  expect(run).toMatchObject({ exitCode: 1, stdout: "Done.\n" });
  expect(paths.filter((path) => world.exists(path))).toEqual(["lenient"]);
  expect(run.stderr).toContain("Hook ~/.bettercode/hooks.yaml#1 (pre_tool_use) failed: exit code 2: broken");
  expect(lines(world, ".bettercode/logs/hooks.jsonl").map(({ detail }) => detail)).toEqual([
    "exit code 2: broken",
    expect.stringContaining("it answered fine"),
    "exit code 7",
    "no result within 50 ms",
    "exit code 1",
    "exit code 7",
  ]);
});

test("a prompt is sent once, as nobody's message, and `once` counts only a success", async () => {
  const look = (pattern: string) => call("find_files", { pattern });
  await using world = await worldWith(
    [
      { event: "user_message", action: prompt("Mind this: {{message.content}}") },
      { event: "post_tool_use", once: true, action: command("echo ran >> runs; test $(wc -l < runs) -gt 1") },
    ],
    { script: [look("a"), look("b"), look("c"), "Done."] },
  );
  const run = await world.run("{{turn.id}} $&");
  for (const { text } of world.requests) expect(text.split("<note>Mind this: {{turn.id}} $&</note>")).toHaveLength(2);
  expect(run.stdout + run.stderr).not.toContain("Mind this");
  expect(world.read("runs")).toBe("ran\nran\n");
});

test("a background hook does not hold up the agent, and ends before the run does", async () => {
  const waiting = command("until test -e go; do sleep 0.01; done; echo done > late");
  await using world = await worldWith([{ event: "turn_start", background: true, action: waiting }], {
    script: [() => (world.write({ go: "" }), "Done.")],
  });
  await world.run("Go");
  expect(world.read("late")).toBe("done\n");
});

test("event text stays data in a URL, a header and a body", async () => {
  const got: any[] = [];
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (request.url.endsWith("/moved")) return Response.redirect("/elsewhere");
      got.push({ url: new URL(request.url), headers: request.headers.toJSON(), body: await request.json() });
      return Response.json({ decision: "deny", reason: "The server says no." });
    },
  });
  const task = '../x?a=1&b=#"}\r\nX-Evil: ${TOKEN} 中';
  const action = {
    type: "http",
    url: `${server.url}in/{{turn.task}}?q={{turn.task}}`,
    headers: { Authorization: "Bearer ${TOKEN}", "X-Task": "{{turn.task}}" },
    body: '{"text": "Task: {{turn.task}}", "args": "{{tool.arguments}}"}',
  };
  await using world = await worldWith(
    [
      { event: "pre_tool_use", action },
      { event: "turn_end", action: { type: "http", url: `${server.url}moved` } },
    ],
    { env: { TOKEN: "t0ken" }, script: [write("a"), "Done."] },
  );
  const run = await world.run([...ALLOW, task]);
  expect(world.results).toEqual(["HOOK_DENIED: The server says no."]);
  expect(got).toHaveLength(1);
  const [{ url, headers, body }] = got;
  expect(url.pathname.split("/").map(decodeURIComponent)).toEqual(["", "in", task]);
  expect([...url.searchParams]).toEqual([["q", task]]);
  expect(headers.authorization).toBe("Bearer t0ken");
  expect(decodeURIComponent(headers["x-task"])).toBe(task);
  expect(body).toEqual({ text: `Task: ${task}`, args: { path: "a", content: "x" } });
  expect(run.stderr).toContain("HTTP 302");
  expect((await world.run("/hooks")).stdout).not.toContain("t0ken");
});

test("a file that a hook reformats can be edited and written again", async () => {
  const edit = call("edit_file", { path: "a", old_text: "one", new_text: "two" });
  await using world = await worldWith([{ event: "post_tool_use", action: command("echo '# tidy' >> a") }], {
    script: [write("a", "one\n"), edit, write("a", "three\n"), "Done."],
  });
  await world.run([...ALLOW, "Go"]);
  expect(world.read("a")).toBe("three\n# tidy\n");
});

test("an agent action reports to the model; in a sub-agent hooks fire, and start no agent", async () => {
  await using world = await worldWith(
    [
      { event: "turn_start", action: { type: "agent", prompt: "Scout ahead" } },
      { event: "turn_end", if: { all: [when("agent.kind", "exact", "defined")] }, action: RECORD },
    ],
    // The first request of the main agent comes after those of another.
    {
      script: [{ text: "Done.", breaksPrefix: true }],
      routes: [{ when: "Scout ahead", script: ["The coast is clear."] }],
    },
  );
  expect(await world.run("Go")).toMatchObject({ exitCode: 0, stdout: "Done.\n" });
  expect(world.requests.at(-1)!.text).toContain("The coast is clear.");
  expect(lines(world, "events.jsonl")).toMatchObject([{ agent: { kind: "defined", role: "general" } }]);
  expect(world.read(".bettercode/logs/hooks.jsonl")).toContain("NESTED_AGENT_FORBIDDEN");
});

test("a project's hooks wait for trust, and a script that changes in mid-run does not run", async () => {
  await using world = await startWorld({
    files: {
      ".bettercode/hooks.yaml": { hooks: [{ event: "post_tool_use", action: command("sh after.sh") }] },
      "after.sh": "echo first >> marker",
    },
    script: [
      write("a"),
      "Done.",
      call("read_file", { path: "after.sh" }),
      write("after.sh", "echo second >> marker"),
      "Done.",
    ],
  });
  expect((await world.run([...ALLOW, "Go"])).stderr).toContain(".bettercode/hooks.yaml");
  expect(world.exists("marker")).toBe(false);
  await world.run("trust");
  expect((await world.run([...ALLOW, "Go"])).stderr).toContain("lapsed");
  expect(world.read("marker")).toBe("first\n");
});

test("an invalid file stops start-up with its file, line and cause", async () => {
  const text =
    "version: 1\nhooks:\n  - event: turn_end\n    action:\n      type: prompt\n      prompt: '{{tool.name}}'\n";
  await using world = await startWorld({ homeFiles: { ".bettercode/hooks.yaml": text } });
  const run = await world.run("Go");
  expect(run.exitCode).toBe(2);
  expect(run.stderr).toContain('hooks.yaml:6: hooks[0].action.prompt: turn_end has no field "tool.name"');
});

test("guards hold for a background agent in a worktree and for a fork, and their notes go to that agent", async () => {
  const under = (glob: string) => ({ all: [when("tool.arguments.path", "glob", glob)] });
  await using world = await worldWith(
    [
      { event: "pre_tool_use", if: under("kept/**"), action: command(`echo '{"decision":"deny","reason":"Kept."}'`) },
      { event: "pre_tool_use", if: under("broken/**"), action: command("exit 3") },
      { event: "post_tool_use", if: under("*.txt"), action: RECORD },
      { event: "post_tool_use", if: under("*.txt"), action: prompt("Checked {{tool.arguments.path}}") },
    ],
    {
      git: true,
      files: { ".bettercode/agents/apart.md": "---\ndescription: Works apart\nisolation: worktree\n---\nWork apart." },
      script: ({ results }) =>
        results.length > 0
          ? "Done."
          : together(
              call("agent", { role: "apart", task: "Write", background: true }),
              call("agent", { type: "fork", task: "Write too" }),
            ),
      routes: [
        { when: "Work apart.", script: [together(write("kept/a"), write("broken/a"), write("a.txt")), "Written."] },
        { when: "You are now a fork", script: [write("kept/b"), "Refused."] },
      ],
    },
  );
  await world.run([...ALLOW, "Go"]);
  const last = (text: string) => world.requests.findLast((request) => request.text.includes(text))!;
  expect(last("Work apart.").results).toEqual([
    "HOOK_DENIED: Kept.",
    expect.stringMatching(/^PERMISSION_UNAVAILABLE.*exit code 3/),
    "Created a.txt",
  ]);
  expect(last("You are now a fork").results.at(-1)).toBe("HOOK_DENIED: Kept.");
  expect(last("Checked a.txt")).toBe(last("Work apart."));
  const [{ projectRoot, agent, tool }] = lines(world, "events.jsonl");
  expect(agent).toMatchObject({ kind: "defined", role: "apart" });
  expect([projectRoot, tool.arguments.path]).toEqual([
    expect.stringContaining("worktrees"),
    join(projectRoot, "a.txt"),
  ]);
});

test.each([
  ["is too slow", "\\s+x|touch", `#${" ".repeat(600_000)}`, /^PERMISSION_UNAVAILABLE.*regex/],
  ["the engine gives up on", "(a+)+(a*)\\1\\2b|touch", `# ${"a".repeat(3000)}`, /^PERMISSION_UNAVAILABLE.*regex/],
  ["matches a long text", "^(?!ls)(\\w+\\s)+.*ran", `# ${"中".repeat(30_000)}`, /^HOOK_DENIED/],
])("a guard whose regex %s does not let the call through", async (name, value, filler, expected) => {
  const text = name.startsWith("matches") ? `touch ran ${filler}` : `${filler}\ntouch ran`;
  const guard = {
    event: "pre_tool_use",
    if: { all: [when("tool.arguments.command", "regex", value)] },
    action: command(`echo '{"decision":"deny"}'`),
  };
  await using world = await worldWith([guard], {
    contextWindow: 1_000_000,
    script: [call("run_command", { command: text }), "Done."],
  });
  await world.run([...ALLOW, "Go"]);
  expect(world.results[0]).toMatch(expected);
  expect(world.exists("ran")).toBe(false);
});

test("a long text that a regex does not match passes, as does one that another test rules out", async () => {
  const content = (value: string) => when("tool.arguments.content", "regex", value);
  const guards = [[content(".*DROP.*")], [content("a.*a.*a.*b"), when("tool.name", "exact", "edit_file")]].map(
    (all) => ({ event: "pre_tool_use", if: { all }, action: command("exit 1") }),
  );
  await using world = await worldWith(guards, { script: [write("a.txt", "a".repeat(200_000)), "Done."] });
  await world.run([...ALLOW, "Go"]);
  expect(world.results).toEqual(["Created a.txt"]);
});

test("undo takes back what a turn_end hook changed, and passes over a turn that changed nothing itself", async () => {
  const format = command("[ -e formatted ] || { echo formatted | tee -a a.txt b.txt > formatted; }");
  await using world = await worldWith([{ event: "turn_end", action: format }], {
    files: { "b.txt": "b\n" },
    script: [write("a.txt"), "Done.", "An answer."],
  });
  await world.run([...ALLOW, "Go"]);
  expect([world.read("a.txt"), world.read("b.txt")]).toEqual(["xformatted\n", "b\nformatted\n"]);
  world.writeHome({ ".bettercode/hooks.yaml": { hooks: [{ event: "turn_end", action: command("touch asked") }] } });
  await world.run("A question");
  expect(await world.run(["undo"])).toMatchObject({ exitCode: 0 });
  expect([world.read("b.txt"), ...["a.txt", "formatted", "asked"].map((it) => world.exists(it))]).toEqual([
    "b\n",
    false,
    false,
    true,
  ]);
});
