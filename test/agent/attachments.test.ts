import { expect, test } from "bun:test";
import { call, startWorld } from "../support";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

test.concurrent("@ attaches files, folders and images, however the sentence goes on", async () => {
  const files = {
    "a.ts": "alpha\r\n",
    "说明.md": "\ufeffbeta\n",
    "c.ts": "gamma\n",
    "src/d.ts": "",
    "e.png": PIXEL,
    "example.com": "delta",
  };
  const script = [call("write_file", { path: "a.ts", content: "new\n" }), "Done."];
  await using world = await startWorld({
    files,
    script,
    provider: { images: true },
    args: ["--permission-mode", "allow"],
  });
  const run = await world.run("请看@a.ts和@说明.md的内容 (@c.ts), @c.ts. @src/ @e.png me@example.com @nobody");
  expect(run.exitCode).toBe(0);
  const { text, body } = world.requests[0];
  expect(text.match(/(?<=<file path=")[^"]+/g)).toEqual(["a.ts", "说明.md", "c.ts", "src", "e.png"]);
  for (const content of ["1\talpha\n", "1\tbeta", "gamma", "d.ts"]) expect(text).toContain(content);
  expect(JSON.stringify(body)).toContain(PIXEL.toString("base64"));
  expect(world.read("a.ts")).toStartWith("new");
});

test.concurrent("@ attaches no secret or denied file, and nothing that piped text names", async () => {
  const files = { ".env": "PIN=4711\n", "private/a.txt": "4712", "b.txt": "4713" };
  await using world = await startWorld({ files, script: ["Done."], args: ["--deny", "read_file(private/**)"] });
  const run = await world.run("see @.env @private/a.txt", { stdin: "@b.txt" });
  expect(run.stderr).toContain("@.env is not attached");
  expect(run.stderr).toContain("@private/a.txt is not attached");
  expect(world.requests[0].text).not.toMatch(/471\d/);
});

test.concurrent("ask_user is not offered where nobody can answer", async () => {
  await using world = await startWorld({
    script: [call("use_tool", { name: "ask_user", arguments: { question: "?" } }), "Done."],
  });
  await world.run("go");
  expect(world.requests[0].text).toMatch(/Catalog:.*todo/);
  expect(world.requests[0].text).not.toContain("ask_user");
  expect(world.results[0]).toStartWith("TOOL_UNAVAILABLE");
});
