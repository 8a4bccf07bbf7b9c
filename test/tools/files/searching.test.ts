import { expect, test } from "bun:test";
import iconv from "iconv-lite";
import { call } from "../../support";
import { worldOf } from "../steps";

const search = (pattern: string, rest = {}) => call("search_code", { pattern, ...rest });
const find = (pattern: string) => call("find_files", { pattern });

const files = {
  ".gitignore": "ignored/\n*.gen.ts\n",
  ".github/ci.yml": "needle\n",
  "ignored/a.ts": "needle\n",
  "src/a.gen.ts": "needle\n",
  "src/a.ts": "x\r\nneedle(1)\r\n--flag\r\n",
  "src/[id]/订单 1.tsx": "needle 订单\n",
  "src/copy (1).md": "",
  "src/target/arm.rs": "needle\n",
  "target/out.rs": "needle\n",
  "node_modules/dep/a.ts": "needle\n",
};

test("search_code", async () => {
  const cases: [ReturnType<typeof search>, unknown][] = [
    [
      search("needle"),
      ".github/ci.yml\n1:needle\nsrc/[id]/订单 1.tsx\n1:needle 订单\nsrc/a.ts\n2:needle(1)\nsrc/target/arm.rs\n1:needle",
    ],
    [search("needle", { glob: "*.ts" }), "src/a.ts\n2:needle(1)"],
    [search("needle", { glob: "src/**/*.{rs,py}" }), "src/target/arm.rs\n1:needle"],
    [search("needle", { glob: "!*.{ts,tsx}", path: "src" }), "src/target/arm.rs\n1:needle"],
    [search("needle", { path: "node_modules/dep" }), "node_modules/dep/a.ts\n1:needle"],
    [search("needle(", { literal: true }), "src/a.ts\n2:needle(1)"],
    [search("--flag$", { path: "src/a.ts" }), "src/a.ts\n3:--flag"],
    [search("x\\nneedle"), "src/a.ts\n1:x\n2:needle(1)"],
    [search("needle(?= 订)"), "src/[id]/订单 1.tsx\n1:needle 订单"],
    [search("needle("), expect.stringMatching(/^INVALID_ARGUMENTS.*\n.*unclosed group$/)],
    [search("needle", { glob: "*.zig" }), expect.stringMatching(/^No matches.\n\[no file was searched/)],
    [search("x", { path: "none" }), "FILE_NOT_FOUND: none does not exist."],
  ];
  await using world = await worldOf(
    cases.map(([step]) => step),
    { files },
  );
  await world.run("Go");
  expect(world.results).toEqual(cases.map(([, result]) => result) as string[]);
});

test("find_files", async () => {
  const cases = {
    "*.ts": "src/a.ts",
    "**/*.{tsx,yml}": ".github/ci.yml\nsrc/[id]/订单 1.tsx",
    "src/**/**/*.rs": "src/target/arm.rs",
    "**/target/*.rs": "src/target/arm.rs",
    "./src/*": "src/a.ts\nsrc/copy (1).md",
    "src/[id]/*": "src/[id]/订单 1.tsx",
    "src/target/": "src/target/arm.rs",
    "node_modules/dep/*.ts": "node_modules/dep/a.ts",
    "src/*(1).md": "src/copy (1).md",
    "*.zig": "No files.",
    "none/*.ts": "No files: none does not exist.",
  };
  await using world = await worldOf(Object.keys(cases).map(find), { files });
  await world.run("Go");
  expect(world.results).toEqual(Object.values(cases));
});

test("a search shows nothing of denied and secret files, not even that they match", async () => {
  const secrets = {
    "private/pin.txt": "4711\n",
    "private/a\nopen.txt": "4711 b\n",
    ".env": "PIN=4711\n",
    "open.txt": "4711?\n",
  };
  const steps = [search("4711"), search("PIN=4"), search("PIN=5"), search("4711", { path: "private/pin.txt" })];
  await using world = await worldOf(steps, { files: secrets });
  await world.run(["--deny", "read_file(private/**)", "Go"]);
  expect(world.results.slice(0, 3)).toEqual(["open.txt\n1:4711?", "No matches.", "No matches."]);
  expect(world.results[3]).toStartWith("PERMISSION_DENIED");
});

test("max_results and ignore_dirs have an effect", async () => {
  const config = { tools: { search: { max_results: 2, ignore_dirs: ["b"] } } };
  await using world = await worldOf([search("x"), find("*")], {
    config,
    files: { "a/1": "x\nx\n", "a/2": "x", "a/3": "", "b/4": "x" },
  });
  await world.run("Go");
  expect(world.results).toEqual([
    "a/1\n1:x\n2:x\n[2 of 3 matches; narrow the pattern, path or glob]",
    "a/1\na/2\n[2 of 3 files; narrow the pattern]",
  ]);
});

test("a file in another encoding is searched and shown as read_file shows it", async () => {
  const stock = "// 库存数量不能小于零\r\nint stock = 0; // 当前库存\r\n";
  const texts = {
    "gbk.c": iconv.encode(stock, "gbk"),
    "late.c": iconv.encode(`${"int x;\n".repeat(50_000)}// 库存\n`, "gbk"),
    "latin.txt": iconv.encode("Die Größe der Datei ist für uns nicht wichtig.\n", "latin1"),
    "private/gbk.c": iconv.encode(stock, "gbk"),
    "utf16.c": iconv.encode(stock, "utf16"),
    "utf8.c": stock,
  };
  await using world = await worldOf([search("库存$"), search("stock"), search("(?i)GRÖßE")], { files: texts });
  await world.run(["--deny", "read_file(private/**)", "Go"]);
  const line = "2:int stock = 0; // 当前库存";
  expect(world.results).toEqual([
    `gbk.c\n${line}\nlate.c\n50001:// 库存\nutf16.c\n${line}\nutf8.c\n${line}`,
    `gbk.c\n${line}\nutf16.c\n${line}\nutf8.c\n${line}`,
    "latin.txt\n1:Die Größe der Datei ist für uns nicht wichtig.",
  ]);
});

test("a damaged line is no match for Chinese text, and hides none", async () => {
  const texts = {
    "binary.pdf": Buffer.concat([Buffer.of(0xff, 10), Buffer.alloc(200_000, "x\n"), Buffer.of(0)]),
    "huge-line.txt": Buffer.concat([Buffer.alloc(4_000_001, "x"), Buffer.of(0xff, 10)]),
    "marks.txt": "库存 1\n\ufffd\n库存 \ufffd\n",
    "stray.txt": Buffer.concat([Buffer.from(`${"数量不能小于零\n".repeat(20)}库存\n`), Buffer.of(0xff, 10)]),
  };
  await using world = await worldOf([search("库存"), search("(?<=^)库存 \\d"), search("\ufffd$", { glob: "m*" })], {
    files: texts,
  });
  await world.run("Go");
  expect(world.results).toEqual([
    "marks.txt\n1:库存 1\n3:库存 \ufffd\nstray.txt\n21:库存",
    "marks.txt\n1:库存 1",
    "marks.txt\n2:\ufffd\n3:库存 \ufffd",
  ]);
});

test("a named file in UTF-16 without a mark is searched, and one in UTF-32 is not passed off as searched", async () => {
  const text = "int other = 1;\r\nint stock = 0; // 库存\r\n".repeat(2);
  const texts = Object.fromEntries(["utf16le", "utf16be", "utf32le"].map((name) => [name, iconv.encode(text, name)]));
  const steps = Object.keys(texts).map((path) => search("stock", { path }));
  await using world = await worldOf(steps, { files: texts });
  await world.run("Go");
  const lines = "2:int stock = 0; // 库存\n4:int stock = 0; // 库存";
  expect(world.results.slice(0, 2)).toEqual([`utf16le\n${lines}`, `utf16be\n${lines}`]);
  expect(world.results[2]).toMatch(/\[incomplete: .*UTF-32/);
});

test.each([
  ["a repository is not hidden by a .gitignore above it", true, ".gitignore", "*", "src/a.ts\nsrc/b.ts"],
  ["an .ignore above a repository holds", true, ".ignore", "b.ts", "src/a.ts"],
  ["a .gitignore above a plain folder holds", false, ".gitignore", "b.ts", "src/a.ts"],
])("%s", async (_, git, name, rule, listed) => {
  const steps = [find("*.ts"), find("src/*.ts"), search("needle", { glob: "a.ts" })];
  await using world = await worldOf(steps, { git, files: { "src/a.ts": "needle\n", "src/b.ts": "" } });
  world.write({ [`../${name}`]: `${rule}\n` });
  await world.run("Go");
  expect(world.results).toEqual([listed, listed, "src/a.ts\n1:needle"]);
});

test("of a long line, the part that matches is shown", async () => {
  await using world = await worldOf([search("needle")], {
    files: { a: `${"好".repeat(9000)}needle${"x".repeat(9000)}` },
  });
  await world.run("Go");
  expect(world.results[0]).toMatch(/^a\n1:…好{33}needlex{261}…$/);
});

test("a search that ripgrep gave up on does not pass for one without matches", async () => {
  await using world = await worldOf([search("(?=a)(a+)+$")], { files: { a: `${"a".repeat(60)}b\n` } });
  await world.run("Go");
  expect(world.results[0]).toMatch(/\[incomplete: a: .*match limit/);
});
