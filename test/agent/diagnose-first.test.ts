import { expect, test } from "bun:test";
import { worldThatRuns } from "../tools/shell/support";

test("the first build that fails in a command brings the advice, once, and an old log does not", async () => {
  const files = { log: "a.c:1:2: error: expected ';'\n", "build.sh": "#!/bin/sh\ncat log; exit 1" };
  await using world = await worldThatRuns(["cat log", "./build.sh | tail", "./build.sh"], { files });
  await world.run("Go");
  expect(world.requests.map(({ text }) => text.split("The build failed.").length - 1)).toEqual([0, 0, 1, 1]);
});
