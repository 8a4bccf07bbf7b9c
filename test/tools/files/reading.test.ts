import { expect, test } from "bun:test";
import { edit, read, worldOf } from "../steps";

const lines = (count: number, text = "line") => Array.from({ length: count }, (_, n) => `${text} ${n + 1}\n`).join("");

test("pages join up, and none is cut by the pipeline", async () => {
  const wide = lines(900, "好".repeat(50));
  const next = (request: any) => read("wide.txt", { offset: Number(/offset=(\d+)/.exec(request.results.at(-1))![1]) });
  const steps = [read("wide.txt"), next, read("a.txt", { offset: 2, limit: 2 }), read("a.txt", { offset: 9 })];
  await using world = await worldOf(steps, { files: { "wide.txt": wide, "a.txt": lines(5) } });
  await world.run("Go");
  const [first, second, range, past] = world.results;
  expect(`${first!.replace(/\[.*\]$/, "")}${second}\n`.replace(/^\d+\t/gm, "")).toBe(wide);
  expect(range).toBe("2\tline 2\n3\tline 3\n[5 lines in all; continue with offset=4]");
  expect(past).toContain("has 5 lines");
});

test("a file too large to hold is read in pages", async () => {
  const files = {
    "big.log": lines(800_000, "好的"),
    "one.js": "好".repeat(3_000_000),
    "wide.log": Buffer.from(`\ufeff${lines(500_000, "上")}`, "utf16le"),
  };
  const steps = [read("big.log", { offset: 700_000, limit: 2 }), read("big.log", { offset: 800_000 }), read("one.js")];
  await using world = await worldOf(
    [...steps, read("big.log", { offset: 800_001 }), read("wide.log", { offset: 500_000 })],
    { files },
  );
  await world.run("Go");
  expect(world.results[0]).toBe("700000\t好的 700000\n700001\t好的 700001\n[11MB in all; continue with offset=700002]");
  expect(world.results[1]).toBe("800000\t好的 800000");
  expect(world.results[2]).toMatch(/^1\t好+\n\[the rest of this line is cut; .*\]$/);
  expect(world.results[3]).toContain("fewer than 800001 lines");
  expect(world.results[4]).toStartWith("500000\t上 500000");
});

test("lines that the model still has cost one line, until the file changes", async () => {
  const steps = [
    read("a.txt"),
    read("a.txt"),
    read("a.txt", { offset: 41 }),
    edit("a.txt", "line 50\n", ""),
    read("a.txt"),
  ];
  await using world = await worldOf(steps, { files: { "a.txt": lines(50) } });
  await world.run("Go");
  expect(world.results.slice(1, 3)).toEqual(Array(2).fill("Unchanged since you read these lines."));
  expect(world.results[4]).toEndWith("49\tline 49");
});

test("folders are listed, and what is not text is refused", async () => {
  const binary = Uint8Array.from([0x7f, 0x45, 0x4c, 0x46, 2, 1, 1, 0, 0, 0, 0, 0, 0xfe, 0xff]);
  const files = { "d/a.txt": "x".repeat(2048), "d/sub/b": "", "a.out": binary };
  await using world = await worldOf(
    ["d", "d/sub/b", "a.out", "pipe", "none"].map((path) => read(path)),
    { files },
  );
  Bun.spawnSync(["mkfifo", world.path("pipe")]);
  await world.run("Go");
  expect(world.results).toEqual([
    "a.txt 2KB\nsub/",
    "(empty file)",
    "NOT_TEXT_FILE: a.out is a binary file.",
    "NOT_TEXT_FILE: pipe is not a regular file.",
    "FILE_NOT_FOUND: none does not exist.",
  ]);
});

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test.each([true, false])("an image reaches a model that sees (%p), and a broken one never does", async (images) => {
  const files = { "a.png": Buffer.from(PIXEL, "base64"), "b.png": Buffer.from(PIXEL, "base64").subarray(0, 45) };
  await using world = await worldOf([read("a.png"), read("b.png")], {
    files,
    protocol: "anthropic",
    provider: { images },
  });
  await world.run("Go");
  expect(JSON.stringify(world.requests.at(-1)!.body).includes(PIXEL)).toBe(images);
  expect(world.results[1]).toStartWith("NOT_TEXT_FILE");
});
