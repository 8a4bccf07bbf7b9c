import { expect, test } from "bun:test";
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
