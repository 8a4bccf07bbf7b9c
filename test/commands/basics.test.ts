import { expect, test } from "bun:test";
import { startWorld } from "../support";

test("/status prints the same facts as text and as JSON, and asks no model", async () => {
  await using world = await startWorld({ args: ["--plan"] });
  expect((await world.run("/status")).stdout).toMatch(/Model +test-model \(test\)\nMode +default, in Plan Mode/);
  const { result } = await world.run(["--output", "json", "/st"]);
  expect(result.data).toMatchObject({ model: "test-model", planning: true, project: world.project });
});

test("/help lists the commands and explains one; an unknown command suggests others", async () => {
  await using world = await startWorld();
  expect((await world.run("/help")).stdout).toContain("/plan [on|off]");
  expect((await world.run("/? perm")).stdout).toContain("Also: /permissions, /perm");
  const unknown = await world.run("/stats");
  expect(unknown.exitCode).toBe(2);
  expect(unknown.stderr).toContain("Did you mean /status");
  expect((await world.run("/doctor")).stderr).toContain("run: bettercode doctor");
  expect((await world.run("/permission loose")).stderr).toContain("strict, default, allow");
});

test("/init starts a turn; /copy and /export give the conversation, and never overwrite", async () => {
  await using world = await startWorld({ files: { "taken.md": "mine" }, script: ["已写好。"] });
  await world.run("/init");
  expect(world.requests[0].text).toContain("write AGENTS.md");
  expect((await world.run(["-c", "/copy"])).stdout).toBe("已写好。\n");
  await world.run(["-c", "/export out/记录.md"]);
  expect(world.read("out/记录.md")).toMatch(/## You\n\n\/init\n\n## BetterCode\n\n已写好。/);
  expect((await world.run(["-c", "/export taken.md"])).exitCode).toBe(2);
  expect(world.read("taken.md")).toBe("mine");
});
