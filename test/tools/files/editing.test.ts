import { expect, test } from "bun:test";
import { chmodSync, linkSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import iconv from "iconv-lite";
import { call, together } from "../../support";
import { edit, read, worldOf, write } from "../steps";

const encoded = (text: string, encoding: string) => Buffer.from(iconv.encode(text, encoding, { addBOM: false }));

test.each(["utf8", "utf16le", "utf16be"])("a %s file keeps its encoding and one byte order mark", async (encoding) => {
  const files = { "a.txt": encoded("\ufeffone\r\ntwo\r\n", encoding), "b.txt": encoded("\ufeffold\r\n", encoding) };
  const steps = [read("a.txt"), edit("a.txt", "one\ntwo", "一\ntwo"), read("b.txt"), write("b.txt", "new\nlines\n")];
  await using world = await worldOf(steps, { files });
  await world.run("Go");
  expect(world.results[0]).toStartWith("1\tone\n2\ttwo");
  expect(world.bytes("a.txt")).toEqual(encoded("\ufeff一\r\ntwo\r\n", encoding));
  expect(world.bytes("b.txt")).toEqual(encoded("\ufeffnew\r\nlines\r\n", encoding));
});

test.each([
  ["gbk", "// 库存\nn = 1\n", "🙂"],
  ["gbk", "// 库存管理系统,初始化的时候要先读取所有商品的数量\nn = 1\n", "🙂"],
  ["latin1", "Größe\nn = 1\n", "好"],
  ["latin1", "# Die Größe der Datei wird für die Übertragung geändert\nn = 1\n", "好"],
])("a %s file keeps its other bytes, and refuses what it cannot hold: %j", async (encoding, text, foreign) => {
  const steps = [edit("a.c", "n = 1", "n = 2"), edit("a.c", "n = 2", foreign)];
  await using world = await worldOf(steps, { files: { "a.c": encoded(text, encoding) } });
  await world.run("Go");
  expect(world.results[1]).toStartWith("ENCODING_ERROR");
  expect(world.bytes("a.c")).toEqual(encoded(text.replace("n = 1", "n = 2"), encoding));
});

test("Chinese text in a GBK file is read and edited", async () => {
  const text = "// 库存管理系统,初始化的时候要先读取所有商品的数量\n";
  const files = { "a.c": encoded(text, "gbk"), "b.c": encoded("// 库存\n", "gbk") };
  await using world = await worldOf([read("a.c"), read("b.c"), edit("a.c", "商品", "订单")], { files });
  await world.run("Go");
  expect(world.results[0]).toBe(`1\t${text}[encoding: GBK]`);
  expect(world.results[1]).toStartWith("1\t// 库存\n");
  expect(world.bytes("a.c")).toEqual(encoded(text.replace("商品", "订单"), "gbk"));
});

test("links and modes stay, and nothing is left beside the file", async () => {
  const steps = [edit("app.ini", "a", "b"), write("app.ini", "c"), edit("run.sh", "x", "y"), edit("own.sh", "x", "y")];
  const files = { "conf/dev.ini": "a", "run.sh": "x, and more", "own.sh": "x" };
  await using world = await worldOf([read("conf/dev.ini"), ...steps, edit("run.sh", ", and more", "")], { files });
  symlinkSync("conf/dev.ini", world.path("app.ini"));
  for (const name of ["run.sh", "own.sh"]) chmodSync(world.path(name), 0o750);
  linkSync(world.path("run.sh"), world.path("twin.sh"));
  await world.run("Go");
  expect(lstatSync(world.path("app.ini")).isSymbolicLink()).toBe(true);
  expect(["conf/dev.ini", "run.sh", "twin.sh", "own.sh"].map((name) => world.read(name))).toEqual(["c", "y", "y", "y"]);
  expect(["run.sh", "own.sh"].map((name) => statSync(world.path(name)).mode & 0o777)).toEqual([0o750, 0o750]);
  expect(readdirSync(world.project).sort()).toEqual(["app.ini", "conf", "own.sh", "run.sh", "twin.sh"]);
});

test("a write makes folders, and its result counts the lines", async () => {
  await using world = await worldOf([write("文档/a b.md", "1\n2\n"), edit("文档/a b.md", "2\n", "--x\n++y\n")]);
  const { events } = await world.run(["--output", "json", "Go"]);
  expect(events.filter(({ type }) => type === "tool_result")).toMatchObject([
    { output: "Created 文档/a b.md", metadata: { path: "文档/a b.md", added: 2, removed: 0 } },
    { metadata: { added: 2, removed: 1 }, display: { kind: "diff", patch: "@@ -1,2 +1,3 @@\n 1\n-2\n+--x\n+++y\n" } },
  ]);
});

test("write_file refuses a file that was not read or has changed, and content over the limit", async () => {
  const changed = () => (world.write({ "a.txt": "theirs" }), write("a.txt", "mine"));
  const steps = [
    write("a.txt", "mine"),
    read("a.txt"),
    changed,
    edit("a.txt", "theirs", "theirs!"),
    write("a.txt", "mine"),
  ];
  const config = { security: { max_file_size: 10 } };
  await using world = await worldOf([...steps, write("b.txt", "好好好好")], { files: { "a.txt": "first" }, config });
  await world.run("Go");
  const starts = world.results.map((result) => result.split(/[:\s]/)[0]);
  expect(starts).toEqual(["FILE_NOT_READ", "1", "FILE_CHANGED", "Edited", "FILE_CHANGED", "FILE_TOO_LARGE"]);
  expect([world.read("a.txt"), world.exists("b.txt")]).toEqual(["theirs!", false]);
});

test("a read-only command reads the files that it names, and that lasts through a resume", async () => {
  const commands = ["cat a.txt", "grep -r b ."].map((command) => call("run_command", { command }));
  const script = [
    ...commands,
    read("c.txt"),
    "Read.",
    ...["a.txt", "b.txt", "c.txt"].map((name) => write(name, "new")),
  ];
  await using world = await worldOf(script, { files: { "a.txt": "a", "b.txt": "b", "c.txt": "c" } });
  await world.run("Read");
  world.write({ "c.txt": "changed between the runs" });
  await world.run(["--continue", "Write"]);
  expect(world.results.slice(3).map((result) => result.split(":")[0])).toEqual([
    "Wrote a.txt",
    "FILE_NOT_READ",
    "FILE_CHANGED",
  ]);
});

test("edits to one file in one step all land, in order", async () => {
  const step = together(edit("a.txt", "1", "one"), edit("a.txt", "2", "two"), edit("a.txt", "one two", "both"));
  await using world = await worldOf([step], { files: { "a.txt": "1 2" } });
  await world.run("Go");
  expect(world.read("a.txt")).toBe("both");
});

test("a UTF-8 file with a stray byte is read as UTF-8, and keeps that byte", async () => {
  const withStray = (text: string) => Buffer.concat([Buffer.from(text), Buffer.of(0xe9), Buffer.from(" end\n")]);
  const text = "// 库存管理系统,初始化的时候要先读取所有商品的数量\n";
  await using world = await worldOf([edit("a.c", "商品", "🙂")], { files: { "a.c": withStray(text) } });
  await world.run("Go");
  expect(world.bytes("a.c")).toEqual(withStray(text.replace("商品", "🙂")));
});

test("a hook that reformats a file does not block the next write", async () => {
  const hooks = [{ event: "post_tool_use", action: { type: "command", command: "echo '// formatted' >> a.txt" } }];
  const homeFiles = { ".bettercode/hooks.yaml": { hooks } };
  await using world = await worldOf([write("a.txt", "1\n"), write("a.txt", "2\n")], { homeFiles });
  await world.run("Go");
  expect(world.results).toEqual(["Created", "Wrote"].map((verb) => `${verb} a.txt\nA hook then changed the file.`));
});

test("an agent cannot write over what another has changed since it read the file", async () => {
  const delegate = call("agent", { type: "defined", role: "general", task: "Change the second line" });
  const routes = [{ when: "Change the second line", script: [edit("a.txt", "2", "two"), "Changed."] }];
  const steps = [read("a.txt"), delegate, write("a.txt", "one\n2\n"), edit("a.txt", "1", "one")];
  await using world = await worldOf(steps, { routes, files: { "a.txt": "1\n2\n" } });
  await world.run("Go");
  expect(world.results[2]).toStartWith("FILE_CHANGED");
  expect(world.read("a.txt")).toBe("one\ntwo\n");
});
