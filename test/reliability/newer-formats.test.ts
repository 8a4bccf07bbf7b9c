import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { call, startWorld } from "../support";

const save = call("use_tool", { name: "memory", arguments: { action: "save", name: "fact", body: "A fact" } });

test("a log, snapshots, a team and memory from a newer release are each refused by name, and left as they are", async () => {
  await using world = await startWorld({
    args: ["--permission-mode", "allow"],
    git: true,
    script: [call("write_file", { path: "a", content: "a" }), save, "Done.", save, "Tried."],
  });
  await world.run("Go");
  await world.run("/team create shop");
  world.writeHome({ ".bettercode/memory/.governance.json": '{"version":1}' });
  const find = (pattern: string) =>
    [...new Bun.Glob(pattern).scanSync({ cwd: world.root, absolute: true, dot: true })][0];
  const [log, memo, governance] = ["**/sessions/*/*.jsonl", "**/fact.md", "**/.governance.json"].map(find);
  const [snapshots, teams] = ["**/store.sqlite", "**/teams.db"].map(find);
  for (const path of [log, memo, governance]) {
    writeFileSync(path, readFileSync(path, "utf8").replace(/(version"?: ?)1/, "$12") + (path === log ? '{"half' : ""));
  }
  for (const path of [snapshots, teams]) {
    using database = new Database(path);
    database.run("PRAGMA user_version = 2");
  }
  const stored = () => [log, memo, governance, snapshots, teams].map((path) => readFileSync(path, "latin1"));
  const before = stored();

  const refusal = (path: string) => `${path} was written by a newer BetterCode. Upgrade to open it.`;
  const uses = { [log]: ["-c", "Hi"], [snapshots]: ["undo"], [teams]: ["/team list"], [governance]: ["/memory"] };
  for (const [path, args] of Object.entries(uses)) {
    expect(await world.run(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(refusal(path)) });
  }
  expect((await world.run("Again")).stderr).toContain(refusal(memo));
  expect(world.results[0]).toContain(refusal(memo));
  expect(stored()).toEqual(before);
});
