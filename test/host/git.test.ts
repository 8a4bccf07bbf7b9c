import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { Effect } from "effect";
import { readGit } from "../../src/host/git";
import { startWorld } from "../support";

test("a repository cannot make a read command start a program", async () => {
  await using world = await startWorld({ git: true, files: { a: "1\n", ".gitattributes": "a filter=x=y diff=x\n" } });
  const marker = world.path("../ran");
  const program = world.path("../program");
  world.write({ a: "2\n", "../program": `#!/bin/sh\ntouch ${marker}; echo` });
  appendFileSync(
    world.path(".git/config"),
    `[core]\nfsmonitor=${program}\npager=${program}\n[filter "x=y"]\nclean=${program}\nrequired=true\n` +
      `[diff]\nexternal=${program}\n[diff "x"]\ntextconv=${program}\n`,
  );
  const read = async (...args: string[]) =>
    (await Effect.runPromise(readGit(world.project, args, { env: world.env }))).stdout;

  expect(await read("status", "--porcelain")).toBe(" M a\n");
  expect(await read("diff")).toContain("-1\n+2\n");
  expect(await read("log", "-p")).toContain("+1\n");
  expect(world.exists(marker)).toBe(false);
  world.git("status");
  expect(world.exists(marker)).toBe(true);
});
