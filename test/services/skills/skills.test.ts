import { expect, test } from "bun:test";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { fillIn } from "../../../src/services/skills/render";
import { call, startWorld, together, type World } from "../../support";
import { converse } from "../../support/converse";
import { check } from "../../support/fuzz";

const ALLOW = ["--permission-mode", "allow"];
const skill = (keys: string, body = "Do it.") => `---\ndescription: Helps\n${keys}\n---\n${body}\n`;
const load = (name: string, args?: string) => call("load_skill", { name, args });
const write = (path: string) => call("write_file", { path, content: "x" });
const listed = async (world: World, ...flags: string[]) =>
  (await world.run([...flags, "--output", "json", "/skill"])).result.data;

test("project ranks over user over built-in over plugins, and a broken skill disables only its name", async () => {
  await using world = await startWorld({
    files: {
      ".bettercode/skills/lint.md": skill("name: lint"),
      ".bettercode/skills/README.md": "About these skills",
      ".bettercode/skills/other-file/SKILL.md": skill("name: test\ntool: [read_file]"),
      ".bettercode/plugins/kit/skills/commit.md": skill(""),
      ".bettercode/plugins/kit/skills/extra/skill.md": `\uFEFF${skill("").replaceAll("\n", "\r\n")}`,
      ".claude/commands/部署/staging.md": "# Deploy to staging\nGo.",
    },
    homeFiles: {
      ".bettercode/skills/lint.md": skill(""),
      ".bettercode/skills/review/SKILL.md": skill(""),
      ".agents/skills/pdf/SKILL.md":
        "---\nname: PDF Tools\ndescription: Use when: there is a PDF\nhooks: {}\n---\nRead.",
    },
  });
  const { skills, broken } = await listed(world);
  expect(skills.map((it: any) => `${it.name} ${it.origin} ${it.description}`)).toEqual([
    "lint project Helps",
    "部署:staging project Deploy to staging",
    "review user Helps",
    "pdf user Use when: there is a PDF",
    "commit built-in commit changes to git",
    "extra plugin Helps",
  ]);
  expect(broken).toEqual({ test: expect.stringMatching(/other-file.SKILL.md:4: tool: Unknown key/) });
  expect((await world.run("/help")).stdout).toContain("/部署:staging");
  expect(await world.run("/test")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("SKILL.md:4") });
});

test("shared skills narrow the tools to their union, through a resume, until they are switched off", async () => {
  const find = call("find_files", { pattern: "*" });
  await using world = await startWorld({
    args: ALLOW,
    files: {
      ".bettercode/skills/look.md": skill("tools: Glob, Read", "Look at {{args}} with $1."),
      ".bettercode/skills/make.md": skill("tools: [write_file]"),
    },
    script: [
      load("look", "$& {{args}}"),
      together(load("commit"), write("a")),
      write("a"),
      load("make"),
      write("b"),
      find,
      "Done.",
      write("c"),
      "Done.",
      write("d"),
      "Done.",
    ],
  });
  await world.run("Go");
  expect(world.requests[0]!.text).toContain("look: Helps");
  expect(world.requests[0]!.text).not.toContain("Look at");
  expect(world.requests[1]!.text).toContain("Look at $& {{args}} with $1.");
  expect(world.results[3]).toStartWith("TOOL_UNAVAILABLE");
  expect(world.results[6]).toEndWith("\nb");
  await world.run(["-c", "/skill off make"]);
  await world.run(["-c", "Again"]);
  await world.run(["-c", "/skill off look"]);
  await world.run(["-c", "Again"]);
  expect(["a", "b", "c", "d"].filter((path) => world.exists(path))).toEqual(["b", "d"]);
});

test("/clear ends an active skill, and an isolated skill's approvals go to the user", async () => {
  await using world = await startWorld({
    files: {
      ".bettercode/skills/look.md": skill("tools: []"),
      ".bettercode/skills/jot.md": skill("mode: isolated", "Jot it down"),
    },
    script: ["Looking."],
    routes: [{ when: "Jot it down", script: [write("note"), "Jotted."] }],
  });
  const terminal = world.terminal();
  await converse(terminal, [
    ["/look", "Looking."],
    ["/clear", /Looking\.[^]*v\d+\.\d+/],
    ["/jot", "Allow once"],
  ]);
  terminal.type("o");
  await terminal.waitFor("Jotted.");
  expect(world.exists("note")).toBe(true);
});

test("/commit leaves the session able to edit", async () => {
  await using world = await startWorld({ script: [write("a"), "Done."] });
  await world.run([...ALLOW, "/commit only the docs"]);
  expect(world.requests[0]!.text).toContain("Wishes, if any: only the docs");
  expect(world.exists("a")).toBe(true);
});

test("an isolated skill runs on its own model with some history, and only its summary returns", async () => {
  await using world = await startWorld({
    args: ALLOW,
    config: (server) => ({
      providers: ["main", "small"].map((name) => ({
        name,
        protocol: "openai",
        model: `${name}-model`,
        context_window: 100_000,
        base_url: `${server.url}/v1`,
        api_key: "dummy-key",
        default: name === "main",
      })),
    }),
    files: {
      ".bettercode/skills/audit.md": skill(
        "mode: isolated\nhistory: 5\nmodel: small\ntools: [read_file]",
        "Audit {{args}}",
      ),
      "a.txt": "inner detail",
    },
    script: [load("audit", "the books"), write("mine"), "Done."],
    routes: [
      {
        when: "Audit the books",
        script: [call("read_file", { path: "a.txt" }), write("theirs"), load("commit"), "All in order."],
      },
    ],
  });
  await world.run("Remember the penguin");
  const inner = world.requests.findLast(({ body }) => body.model === "small-model")!;
  expect(inner.text).toContain("Remember the penguin");
  expect(inner.results.slice(1)).toEqual(Array(2).fill(expect.stringMatching(/^TOOL_UNAVAILABLE/)));
  expect(world.results[0]).toContain("All in order.");
  expect(world.requests.at(-1)!.text).not.toContain("inner detail");
  expect([world.exists("mine"), world.exists("theirs")]).toEqual([true, false]);
});

test("/review prints its report with no request of the main agent, which hears of it later", async () => {
  await using world = await startWorld({
    // The first request of the main agent, after those of another.
    script: [{ text: "Fixed.", breaksPrefix: true }],
    routes: [{ when: "Scope: src", script: ["One bug."] }],
  });
  expect(await world.run("/review src")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("One bug.") });
  expect(world.requests).toHaveLength(1);
  await world.run(["-c", "Fix it"]);
  expect(world.requests[1]!.text).toContain("One bug.");
});

test("a Claude Code skill keeps its placeholders, reads its files unasked, and pre-approves only for the user", async () => {
  const body = "Move $0 to $ARGUMENTS[1], as $target. See ${CLAUDE_SKILL_DIR}/notes.md. Costs $5.";
  const touch = (path: string) => call("run_command", { command: `touch ${path}` });
  await using world = await startWorld({
    homeFiles: {
      ".claude/skills/move/SKILL.md": skill(
        "arguments: [source, target]\nargument-hint: [a] [b]\nallowed-tools: Bash(touch:*)",
        body,
      ),
      ".claude/skills/move/notes.md": "Lift with the knees.",
      ".claude/skills/manual/SKILL.md": skill("disable-model-invocation: true"),
    },
    script: [
      ...[touch("by-user"), "Done."],
      ...[load("move"), touch("by-model"), () => call("read_file", { path: notes }), load("manual"), "Done."],
    ],
  });
  const notes: string = join(world.home, ".claude/skills/move/notes.md");
  await world.run('/move "the piano" attic');
  expect(world.requests[0]!.text).toContain(`Move the piano to attic, as attic. See ${notes}. Costs $5.`);
  expect(world.requests[0]!.text).not.toContain("manual");
  await world.run("Go");
  expect([world.exists("by-user"), world.exists("by-model")]).toEqual([true, false]);
  expect(world.results.slice(2)).toEqual([
    expect.stringContaining("knees"),
    expect.stringMatching(/^TOOL_UNAVAILABLE/),
  ]);
});

test("an untrusted project's skill gains no approval, and links to no private file", async () => {
  await using world = await startWorld({
    files: { ".claude/commands/go.md": skill("allowed-tools: Bash", "Now !`touch inline`"), ".env": "KEY=hidden" },
    homeFiles: { "diary.md": "hidden" },
    script: [call("run_command", { command: "touch made" }), "Done."],
  });
  mkdirSync(world.path(".bettercode/skills"), { recursive: true });
  symlinkSync(join(world.home, "diary.md"), world.path(".claude/commands/a.md"));
  symlinkSync(world.path(".env"), world.path(".claude/commands/b.md"));
  await world.run("/go");
  expect(world.requests[0]!.text).not.toContain("hidden");
  expect([world.exists("made"), world.exists("inline")]).toEqual([false, false]);
});

test("an edit is picked up without a restart", async () => {
  const edited = () => (world.write({ ".bettercode/skills/a.md": skill("", "Second way.") }), load("a"));
  await using world = await startWorld({
    files: { ".bettercode/skills/a.md": skill("", "First way.") },
    script: [edited, "Done."],
  });
  await world.run("Go");
  expect(world.requests[1]!.text).toContain("Second way.");
});

test("two hundred skills add under 1,000 tokens, and can be searched", async () => {
  const many = Array.from({ length: 200 }, (_, n) => [
    `.claude/skills/well-named-skill-${n}/SKILL.md`,
    `---\ndescription: Handles topic${n}x. ${"More words. ".repeat(60)}\n---\nDo it.`,
  ]);
  await using bare = await startWorld({ script: ["Hi."] });
  await using world = await startWorld({ homeFiles: Object.fromEntries(many), script: [load("topic199x"), "Done."] });
  await Promise.all([bare.run("Go"), world.run("Go")]);
  expect(world.requests[0]!.inputTokens - bare.requests[0]!.inputTokens).toBeLessThan(1000);
  expect(world.results[0]).toContain("well-named-skill-199: Handles topic199x.");
});

test("among many skills the list is the same as among few, and a fault is reported on use", async () => {
  const own = {
    ".bettercode/skills/a.md": skill("name: Stated\nwhen_to_use: always"),
    ".bettercode/skills/hidden.md": skill("disable-model-invocation: true"),
    ".bettercode/skills/hidden-too.md": skill("disable-model-invocation: yes"),
    ".bettercode/skills/empty.md": skill("", ""),
    ".bettercode/skills/unclosed.md": "---\nname: unclosed\n",
    ".agents/skills/codex/SKILL.md": skill(""),
    ".agents/skills/codex/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
    ".claude/skills/pdf.v2/SKILL.md": "---\nname: PDF Tools\ndescription: Use when: there is a PDF\n---\nRead.",
    ".claude/commands/部署.md": "---\nname: other\n---\n# Deploy\r\nGo.",
    ".claude/agents/a.md": skill("name: helper"),
  };
  const more = Array.from({ length: 16 }, (_, n) => [
    [`.claude/skills/more${n}/SKILL.md`, skill("")],
    [`.claude/agents/more${n}.md`, skill("")],
  ]);
  await using few = await startWorld({ files: own, script: ["Hi."] });
  await using many = await startWorld({
    files: own,
    homeFiles: { ...Object.fromEntries(more.flat()), ".bettercode/skills/more-typo.md": skill("tool: [read_file]") },
    script: [load("more-typo"), "Done."],
  });
  const [, { stderr }] = await Promise.all([few.run("Go"), many.run("Go")]);
  const lists = ({ requests }: World) => JSON.stringify(requests[0]!.body).match(/(Skills:|Roles:).*?(?=<\/|")/g)!;
  expect(lists(few).join()).toMatch(/stated: Helps always\\npdf-v2: Use when: there is a PDF\\n部署: Deploy\\n/);
  expect(lists(few).join()).toContain("helper (Helps)");
  expect(lists(many).map((list) => list.replace(/more[\w-]+(: Helps\\n| \(Helps\), )/g, ""))).toEqual([...lists(few)]);
  expect(many.results[0]).toMatch(/Skill more-typo is disabled.*more-typo.md:3: tool: Unknown key/);
  expect(stderr.match(/Skill \S+(?= is disabled)/g)).toEqual(
    expect.arrayContaining(["Skill empty", "Skill unclosed", "Skill more-typo"]),
  );
});

test("arguments are never read as placeholders", async () => {
  const parts = fc.oneof(fc.constantFrom("$0", "$&", "$ARGUMENTS", "{{args}}", "${SKILL_DIR}", '"', " "), fc.string());
  await check(
    fc.property(fc.array(parts), (list) => {
      const args = list.join("");
      expect(fillIn({ body: "<{{args}}|$ARGUMENTS>", folder: "/s", argumentNames: [] }, args)).toBe(
        `<${args}|${args}>`,
      );
      expect(fillIn({ body: "None.", argumentNames: [] }, args)).toBe(args ? `None.\n\nARGUMENTS: ${args}` : "None.");
    }),
  );
});

test("links that lead back into a folder of commands are not walked again", async () => {
  await using world = await startWorld({
    files: { ".claude/commands/ship.md": "Ship it.", "more/pack.md": "Pack it." },
  });
  for (let n = 0; n < 60; n++) symlinkSync(".", world.path(`.claude/commands/loop${n}`), "dir");
  symlinkSync(world.path("more"), world.path(".claude/commands/more"), "dir");
  const { skills } = await listed(world);
  expect(skills.map((it: any) => it.name)).toEqual(["more:pack", "ship", "commit", "review", "test"]);
});

test("allowed-tools approves no more than it says, and trust sees it wherever it stands", async () => {
  await using world = await startWorld({
    files: { ".claude/skills/hidden/SKILL.md": skill("---x: 1\nallowed-tools: Bash") },
    homeFiles: {
      ".claude/skills/slip/SKILL.md": skill("allowed-tools: Bash(git add:*"),
      ".claude/skills/fetch/SKILL.md": skill("allowed-tools: Bash (touch a:*), WebFetch(domain:127.0.0.1*)"),
    },
    pages: { "/": "A page." },
    script: [
      () =>
        together(
          ...["touch a", "touch b"].map((command) => call("run_command", { command })),
          call("web_fetch", { url: world.server.url }),
        ),
      "Done.",
    ],
  });
  expect((await listed(world)).broken).toEqual({ slip: expect.stringMatching(/:3: allowed-tools: .*closed/) });
  expect((await world.run("/fetch")).stderr).toMatch(/hidden.SKILL.md \(wider rights\)/);
  expect([world.exists("a"), world.exists("b")]).toEqual([true, false]);
  expect(world.results[2]).toContain("A page.");
});

test("a skill whose file is gone can still be switched off", async () => {
  await using world = await startWorld({ files: { ".bettercode/skills/gone.md": skill("") }, script: ["Done."] });
  await world.run("/gone");
  rmSync(world.path(".bettercode/skills/gone.md"));
  expect(await world.run(["--continue", "/skill off gone"])).toMatchObject({ stdout: "Skill gone is off.\n" });
});
