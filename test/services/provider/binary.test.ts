import { expect, test } from "bun:test";
import { DUMMY_KEY, PROTOCOLS, startWorld } from "../../support";

test.concurrent.each([...PROTOCOLS])("%s: nothing from the environment reaches the server", async (protocol) => {
  const names = ["API_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "ADMIN_KEY", "PROFILE"];
  const env = Object.fromEntries(
    ["OPENAI", "ANTHROPIC"].flatMap((vendor) => [
      ...names.map((name) => [`${vendor}_${name}`, "leaked-secret"]),
      [`${vendor}_CUSTOM_HEADERS`, "x-extra: leaked\nauthorization: leaked\nno name: 库存"],
      [`${vendor}_LOG`, "debug"],
    ]),
  );
  await using world = await startWorld({ protocol, env, script: ["Hi."] });
  expect(await world.run("hello")).toMatchObject({ exitCode: 0, stdout: "Hi.\n" });
  const { headers } = world.requests[0];
  expect(JSON.stringify(headers)).not.toContain("leaked");
  expect([headers["x-api-key"], headers.authorization]).toEqual(
    protocol === "anthropic" ? [DUMMY_KEY, undefined] : [undefined, `Bearer ${DUMMY_KEY}`],
  );
});

test.concurrent("a wait is shown, and an interruption ends it", async () => {
  await using world = await startWorld({ script: [{ error: { status: 529 }, headers: { "retry-after": "60" } }] });
  const run = world.spawn("hello");
  await run.waitFor("HTTP 529");
  run.kill("SIGINT");
  expect((await run.exited).exitCode).toBe(130);
});

test.concurrent("a spent quota exits 1 with the provider's words", async () => {
  await using world = await startWorld({
    script: [{ error: { status: 429, code: "insufficient_quota", message: "All spent" } }],
  });
  expect(await world.run("hello")).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringContaining("All spent"),
  });
});

test.concurrent("a resumed session keeps its model and effort until a flag or /model says otherwise", async () => {
  const model_tiers = { flash: { model: "small", context_window: 64_000 } };
  await using world = await startWorld({ provider: { model_tiers }, script: () => "Hi." });
  await world.run(["--model", "first", "--effort", "low", "one"]);
  await world.run(["-c", "two"]);
  await world.run(["-c", "--model", "second", "three"]);
  expect((await world.run(["-c", "/model flash max"])).stdout).toContain("Now small (test, effort max): 64K window");
  await world.run(["-c", "four"]);
  await world.run(["-c", "/model default"]);
  await world.run(["-c", "five"]);
  expect(world.requests.map(({ body }) => `${body.model} ${body.reasoning_effort}`)).toEqual([
    "first low",
    "first low",
    "second low",
    "small max",
    "small undefined",
  ]);
});

test.concurrent("/model lists without a key, switches provider by name, and refuses what it cannot find", async () => {
  await using world = await startWorld({ script: ["One.", { text: "Two.", breaksPrefix: true }] });
  const other = world.provider({ name: "My Relay", protocol: "anthropic", model: "relayed", authMode: "bearer" });
  world.writeHome({ ".bettercode/config.yaml": { providers: [world.provider({ default: true }), other] } });
  const listed = await world.run(["--output", "json", "/model"]);
  expect(listed.stdout).toContain("My Relay");
  expect(listed.stdout).not.toContain(DUMMY_KEY);
  expect(await world.run("/model pro")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no tier pro") });
  expect(await world.run("/model no such thing")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("My Relay"),
  });
  await world.run("one");
  await world.run(["-c", "/model my relay"]);
  await world.run(["-c", "two"]);
  expect(world.requests[1]).toMatchObject({
    body: { model: "relayed" },
    headers: { authorization: `Bearer ${DUMMY_KEY}` },
  });
});
