import { expect, test } from "bun:test";
import { mcpToolName } from "../../../src/domain/mcp";
import { coversTool } from "../../../src/domain/tool-aliases";
import { call, together } from "../../support";
import { ALLOW, plain, use, worldWith } from "./servers";

const echo = use("s", "echo", { word: "yes" });

test("a rule and a call can name a tool as Claude Code does", async () => {
  const script = [together(call("mcp__s__echo", { word: "yes" }), use("s", "structured")), "Done."];
  await using world = await worldWith({ s: plain() }, { script });
  await world.run(["--allow", "mcp__s", "--deny", "mcp__s__structured", "Go"]);
  expect(world.results).toEqual(["heard yes", expect.stringMatching(/^PERMISSION_DENIED/)]);
});

test("a role's and a skill's lists can name all of a server's tools", async () => {
  const homeFiles = {
    ".claude/agents/barred.md": "---\ndescription: d\ntools: *\ndisallowedTools: mcp__s__*\n---\nBe barred.",
    ".bettercode/skills/only.md": "---\ndescription: d\ntools: [mcp_s_*, agent]\n---\nDo it.",
  };
  await using world = await worldWith(
    { s: plain() },
    {
      homeFiles,
      script: [
        together(echo, call("find_files", { pattern: "*" }), call("agent", { role: "barred", task: "Try" })),
        "Done.",
      ],
      routes: [{ when: "Be barred.", script: [echo, ({ results }) => results[0]] }],
    },
  );
  await world.run([...ALLOW, "/only"]);
  expect(world.results).toEqual([
    "heard yes",
    expect.stringMatching(/^TOOL_UNAVAILABLE/),
    expect.stringContaining("Your role may not call mcp_s_echo"),
  ]);
});

const SERVERS = ["git", "git-hub", "git_hub", "git__hub", "git.lab", "文件", "数据"];

test.each([
  ["mcp__git", ["git"]],
  ["mcp__Git__*", ["git"]],
  ["mcp__git__ec*", ["git"]],
  ["mcp__git__hub*", []],
  ["mcp__git__echo", ["git"]],
  ["mcp__git-hub", ["git-hub"]],
  ["mcp__git_hub__*", ["git_hub"]],
  ["mcp__git__hub", ["git__hub"]],
  ["mcp__git__hub__*", ["git__hub"]],
  ["mcp__git__hub__echo", ["git__hub"]],
  ["mcp__git_lab", ["git.lab"]],
  ["mcp__文件", ["文件"]],
  ["mcp__git-*", ["git-hub"]],
  ["mcp__*", SERVERS],
  ["mcp__*__*", SERVERS],
])("%s covers the echo tool of %j", (name, expected) => {
  expect(SERVERS.filter((server) => coversTool(name, mcpToolName(server, "echo")))).toEqual(expected);
});

test("a rule, a role and a hook for one server leave a server with a like name alone", async () => {
  const servers = ["git", "git-hub", "git__hub", "文件"];
  const calls = together(...servers.map((server) => use(server, "echo", { word: "yes" })));
  const guard = {
    event: "pre_tool_use",
    if: { all: [{ field: "tool.server", match: "exact", value: "git__hub" }] },
    action: { type: "command", command: `echo '{"decision":"deny"}'` },
  };
  const role = "---\ndescription: d\ntools: mcp__git\n---\nBe narrow.";
  await using world = await worldWith(Object.fromEntries(servers.map((server) => [server, plain()])), {
    homeFiles: { ".claude/agents/narrow.md": role, ".bettercode/hooks.yaml": { hooks: [guard] } },
    script: [calls, call("agent", { role: "narrow", task: "Try" }), "Done."],
    routes: [{ when: "Be narrow.", script: [calls, ({ results }) => results.map((it) => it.split(":")[0]).join()] }],
  });
  await world.run(["--allow", "mcp__git", "--allow", "mcp__文件", "Go"]);
  expect(world.results.slice(0, 4).map((it) => it.split(":")[0])).toEqual([
    "heard yes",
    "PERMISSION_UNAVAILABLE",
    "HOOK_DENIED",
    "heard yes",
  ]);
  expect(world.results[4]).toContain("heard yes,TOOL_UNAVAILABLE,TOOL_UNAVAILABLE,TOOL_UNAVAILABLE");
});
