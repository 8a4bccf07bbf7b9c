import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { call, startWorld, type World } from "../../support";

/** The `<words>` that the latest request holds, in order. */
const marks = (world: World) => world.requests.at(-1)!.text.match(/(?<=«)[^»]+/g) ?? [];

test("files load by level, and CLAUDE.md only where a folder has neither of ours", async () => {
  await using world = await startWorld({
    git: true,
    script: ["Hi."],
    homeFiles: { ".bettercode/AGENTS.md": "«user»" },
    files: {
      "BETTERCODE.local.md": "«local»",
      ".bettercode/INSTRUCTIONS.md": "«folder»",
      "agents.MD": "«agents»",
      "BETTERCODE.md": "«ours»",
      "CLAUDE.md": "«passed over»",
      "app/CLAUDE.md": "«claude»",
      "other/AGENTS.md": "«untouched»",
    },
  });
  await world.run("hello", { cwd: "app" });
  expect(marks(world)).toEqual(["user", "ours", "agents", "claude", "folder", "local"]);
  expect(world.requests[0].system).not.toContain("«");
});

test("includes skip code blocks, cycles and the sixth level", async () => {
  const chain = Object.fromEntries(
    [1, 2, 3, 4, 5, 6].map((n) => [`d/${n}.md`, `«${n}»\n@../AGENTS.md\n@./${n + 1}.md`]),
  );
  const text =
    "````\n```\n@./code.md\n````\n    @./code.md\nSee @./code.md\n@someone\n@./gone.md\n@d/1.md \n@./说明 书.md\n«end»";
  await using world = await startWorld({
    script: ["Hi."],
    files: {
      ...chain,
      "AGENTS.md": `\uFEFF${text.replaceAll("\n", "\r\n")}`,
      "code.md": "«code»",
      "说明 书.md": "«中文»",
    },
  });
  const { stderr } = await world.run("hello");
  expect(marks(world)).toEqual(["1", "2", "3", "4", "5", "中文", "end"]);
  expect(stderr.match(/(?<=instructions: )\S+/g)).toEqual(["gone.md", "d/6.md"]);
});

test.each(["gbk", "utf-16"])("a file saved as %s reads the same", async (encoding) => {
  const text = "提交之前请先运行全部测试，并且使用中文编写说明文档。";
  await using world = await startWorld({ script: ["Hi."], files: { "AGENTS.md": iconv.encode(text, encoding) } });
  await world.run("hello");
  expect(world.requests[0].text).toContain(text);
});

test("what lies outside the project waits for trust, and a secret file never comes", async () => {
  await using world = await startWorld({
    script: () => "Hi.",
    homeFiles: {
      "a.md": "«included»",
      "b.md": "«linked»",
      "c.md": "«mine»",
      "d.md": "«late»",
      ".bettercode/AGENTS.md": "@~/c.md",
    },
    files: { "AGENTS.md": "@~/a.md\n@./.env", ".env": "A=«secret»" },
  });
  symlinkSync(join(world.home, "b.md"), world.path("BETTERCODE.md"));
  expect((await world.run("hello")).stderr).toMatch(/not trusted.*b\.md.*a\.md/);
  expect(marks(world)).toEqual(["mine"]);
  await world.run("trust");
  world.write({ "AGENTS.md": "«edited»\n@~/a.md\n@./.env" });
  await world.run("hello");
  expect(marks(world)).toEqual(["mine", "linked", "edited", "included"]);
  world.write({ "AGENTS.md": "@~/d.md" });
  expect((await world.run("hello")).exitCode).toBe(2);
});

test("a subfolder's file comes once, when it is first touched, and an edit is appended on resume", async () => {
  const read = (path: string) => call("read_file", { path });
  await using world = await startWorld({
    script: [read("a/b/x.txt"), read("a/b/x.txt"), read("node_modules/p/x.txt"), "Done.", "Same.", "Changed."],
    homeFiles: { "private.md": "«private»" },
    files: {
      "AGENTS.md": "«root»",
      "a/AGENTS.md": "«a»\n@~/private.md",
      "a/b/CLAUDE.md": "«b»",
      "a/b/x.txt": "x",
      "node_modules/p/AGENTS.md": "«foreign»",
      "node_modules/p/x.txt": "x",
    },
  });
  await world.run("trust");
  await world.run("look");
  expect(world.requests[0].text).not.toContain("«a»");
  expect(world.requests[1].text).toContain("«b»");
  await world.run(["-c", "again"]);
  expect(marks(world)).toEqual(["root", "a", "b"]);
  world.write({ "a/AGENTS.md": "«new»", "AGENTS.md": "" });
  await world.run(["-c", "again"]);
  expect(marks(world)).toEqual(["root", "a", "b", "new"]);
  expect(world.requests.at(-1)!.text).toContain("no longer apply");
});

test("a file past the limit is left out whole, with a notice", async () => {
  await using world = await startWorld({
    script: ["Hi."],
    files: { "AGENTS.md": "«big»".repeat(50_000), "BETTERCODE.local.md": "«small»" },
  });
  expect((await world.run("hello")).stderr).toContain("AGENTS.md would take instructions past");
  expect(marks(world)).toEqual(["small"]);
});
