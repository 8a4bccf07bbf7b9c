import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { startWorld } from "../support";

const json = async (world: any, ...args: string[]) => (await world.run(["--output", "json", ...args])).result;

test.concurrent("sessions are listed by their first message and searched, with no request", async () => {
  await using world = await startWorld({
    files: { "AGENTS.md": "A long rule.\n".repeat(1500) },
    script: ['The PORT is "8812".', "好的"],
  });
  expect((await world.run("/session")).stdout).toBe("This project has no sessions yet.\n");
  const first = await json(world, 'Find the \x1b[2J"port"\nplease');
  await world.run(`修复${"订单".repeat(400)}`);
  const titles = (await json(world, "/session")).data.sessions.map(({ title }: any) => title);
  expect(titles).toEqual([`修复${"订单".repeat(33)}订…`, 'Find the "port" please']);
  expect((await json(world, '/session search port is "88')).data.sessions).toMatchObject([
    { id: first.session, match: 'The PORT is "8812".' },
  ]);
  expect((await world.run("/session search long rule")).stdout).toBe('No session holds "long rule".\n');
  expect(await world.run("/session ../nothing")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("no session"),
  });
  expect((await json(world, `/resume ${first.session.slice(0, 12)}`)).session).toBe(first.session);
});

test.concurrent("a fork extends the same prefix, and leaves its source as it was", async () => {
  await using world = await startWorld({
    protocol: "anthropic",
    script: [{ reasoning: "r", text: "One." }, "Two.", "Three."],
  });
  const { session } = await json(world, "start");
  const { data } = await json(world, `/session fork ${session}`);
  await world.run(["-r", data.id, "in the fork"]);
  await world.run(["-r", session, "in the source"]);
  expect(world.requests[1].text).toMatch(/start.*One\..*in the fork/s);
  expect(world.requests[2].text).not.toContain("in the fork");
});

test.concurrent("deleting needs the whole id, spares an open session, and leaves nothing behind", async () => {
  const gate = Promise.withResolvers<string>();
  await using world = await startWorld({ script: ["One.", () => gate.promise] });
  const { session } = await json(world, "start");
  world.write({ [`.bettercode/context/${session}/a.txt`]: "a", ".bettercode/context/other/a.txt": "a" });
  const open = world.spawn(["-r", session, "more"]);
  await world.server.request(1);
  expect((await world.run(`/session delete ${session}`)).stderr).toContain("open in another process");
  gate.resolve("Two.");
  await open.exited;
  expect((await world.run(`/session delete ${session.slice(0, 5)}`)).stderr).toContain("give its whole id");
  expect((await world.run(`/session delete ${session}`)).stdout).toBe(`Deleted ${session}.\n`);
  expect(readdirSync(join(world.home, ".bettercode/sessions"), { recursive: true })).toHaveLength(1);
  expect(readdirSync(world.path(".bettercode/context"))).toEqual(["other"]);
});
