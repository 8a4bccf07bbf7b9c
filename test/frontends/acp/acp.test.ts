import { expect, test } from "bun:test";
import { client, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { mcpToolName } from "../../../src/domain/mcp";
import { BINARY, call, startWorld, type World } from "../../support";

/** The official client, connected to `bettercode acp`. `decide` picks the kind of option to answer with. */
async function openEditor(world: World, decide: (request: any) => string | Promise<string> = () => "reject_once") {
  const child = Bun.spawn([BINARY, "acp"], { cwd: world.root, env: world.env, stdin: "pipe", stdout: "pipe" });
  const input = new WritableStream({ write: (chunk) => void child.stdin.write(chunk) });
  const updates: any[] = [];
  const asked: any[] = [];
  const { agent } = client({ name: "editor" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", async ({ params }) => {
      asked.push(params);
      const kind = await decide(params);
      return { outcome: { outcome: "selected", optionId: params.options.find((it) => it.kind === kind)!.optionId } };
    })
    .connect(ndJsonStream(input, child.stdout));
  await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION });
  const place = { cwd: world.project, mcpServers: [] };
  const of = (kind: string) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);

  return {
    agent,
    asked,
    of,
    said: (kind = "agent_message_chunk") =>
      of(kind)
        .map(({ content }) => content.text)
        .join(""),
    load: (sessionId: string) => agent.request("session/load", { ...place, sessionId }),
    async start(more = {}) {
      const { sessionId, modes } = await agent.request("session/new", { ...place, ...more });
      const prompt = async (text: string, ...blocks: any[]) =>
        (await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }, ...blocks] })).stopReason;
      return { sessionId, modes, prompt };
    },
    async [Symbol.asyncDispose]() {
      await child.stdin.end();
      expect(await child.exited).toBe(0);
    },
  };
}

const edit = call("edit_file", { path: "a.txt", old_text: "two", new_text: "二" });

test("a turn streams, asks with a diff, and is replayed when the session is loaded", async () => {
  await using world = await startWorld({
    files: { "a.txt": "one\ntwo\n" },
    script: [
      call("read_file", { path: "a.txt" }),
      edit,
      { reasoning: "Hmm.", text: "Edited.", deltaChars: 3 },
      "Still here.",
    ],
  });
  const diff = { type: "diff", path: world.path("a.txt"), oldText: "one\ntwo\n", newText: "one\n二\n" };
  let id: string;
  {
    await using editor = await openEditor(world, () => "allow_once");
    const session = await editor.start();
    id = session.sessionId;
    const resource = { uri: Bun.pathToFileURL(world.path("b.txt")).href, text: "unsaved text" };
    expect(await session.prompt("Fix", { type: "resource", resource })).toBe("end_turn");
    expect(world.read("a.txt")).toBe("one\n二\n");
    expect(world.requests[0].text).toContain("unsaved text");
    expect(
      editor
        .of("agent_message_chunk")
        .slice(0, 3)
        .map(({ content }) => content.text),
    ).toEqual(["Edi", "ted", "."]);
    expect(editor.said("agent_thought_chunk")).toBe("Hmm.");
    expect(editor.asked).toMatchObject([
      { toolCall: { toolCallId: editor.of("tool_call")[1].toolCallId, kind: "edit" } },
    ]);
    expect(editor.asked[0].toolCall.content[0]).toEqual(diff);
    expect(editor.of("tool_call_update").at(-1)).toMatchObject({ status: "completed", content: [diff] });
  }
  await using editor = await openEditor(world);
  await editor.load(id);
  expect([editor.said("user_message_chunk"), editor.said()]).toEqual([`Fix ${world.path("b.txt")}`, "Edited."]);
  expect(editor.of("tool_call_update").at(-1).content).toEqual([diff]);
  await editor.agent.request("session/prompt", { sessionId: id, prompt: [{ type: "text", text: "More" }] });
  expect(world.requests.at(-1)!.text).toContain("Edited.");
});

test("linked and named files are attached, but not secret ones, nor those that an embedded text names", async () => {
  const files = { "说明 1.md": "linked text", "b.txt": "named text", "c.txt": "other text", ".env": "PIN=4711" };
  await using world = await startWorld({ files, script: ["Read."] });
  await using editor = await openEditor(world);
  const uriOf = (name: string) => Bun.pathToFileURL(world.path(name)).href;
  const link = (name: string, hash = "") => ({ type: "resource_link", name, uri: uriOf(name) + hash });
  const embedded = { type: "resource", resource: { uri: uriOf("d.txt"), text: "see @c.txt" } };
  await (await editor.start()).prompt("Read @b.txt", link("说明 1.md", "#L1"), link(".env"), embedded);
  const { text } = world.requests[0];
  const parts = ["linked text", "named text", "see @c.txt", "other text", "4711"];
  expect(parts.map((part) => text.includes(part))).toEqual([true, true, true, false, false]);
  expect(editor.said()).toContain("@.env is not attached");
});

test("a denial, the modes and slash commands", async () => {
  const write = call("write_file", { path: "new.txt", content: "x" });
  await using world = await startWorld({ script: [write, "Denied.", write, "Planned.", write, "Written."] });
  await using editor = await openEditor(world);
  const { sessionId, modes, prompt } = await editor.start();
  expect(modes!.currentModeId).toBe("default");
  await prompt("Write");
  await prompt("/plan");
  expect(editor.of("current_mode_update")).toMatchObject([{ currentModeId: "plan" }]);
  await prompt("Write");
  expect(world.exists("new.txt")).toBe(false);
  await editor.agent.request("session/set_mode", { sessionId, modeId: "allow" });
  await prompt("Write");
  expect([world.read("new.txt"), editor.asked.length]).toEqual(["x", 1]);

  expect(editor.of("available_commands_update")[0].availableCommands).toContainEqual(
    expect.objectContaining({ name: "status" }),
  );
  await prompt("/status");
  expect(editor.said()).toContain("test-model");
});

test("cancel ends a turn that streams or waits for an approval, and the session goes on", async () => {
  const never = new Promise<string>(() => {});
  const asking = Promise.withResolvers<void>();
  await using world = await startWorld({
    script: [() => never, call("run_command", { command: "touch made" }), "Next."],
  });
  await using editor = await openEditor(world, () => (asking.resolve(), never));
  const { sessionId, prompt } = await editor.start();
  for (const waiting of [() => world.server.request(0), () => asking.promise]) {
    const turn = prompt("Go");
    await waiting();
    await editor.agent.notify("session/cancel", { sessionId });
    expect(await turn).toBe("cancelled");
  }
  expect(await prompt("Go on")).toBe("end_turn");
  expect(world.exists("made")).toBe(false);
});

test("faults reach the editor in words, and an untrusted project is named", async () => {
  await using world = await startWorld({
    files: { ".bettercode/config.yaml": { agent: { permission_mode: "allow" } } },
    script: [{ error: { status: 401, message: "Bad key" } }],
  });
  await using editor = await openEditor(world);
  await expect(editor.load("nothing")).rejects.toThrow("There is no session nothing");
  const { modes, prompt } = await editor.start();
  await expect(prompt("Go")).rejects.toThrow("Bad key");
  expect(modes!.currentModeId).toBe("default");
  expect(editor.said()).toContain("not trusted");
});

test("the editor's MCP servers can be called, with their environment", async () => {
  await using world = await startWorld({ script: [call(mcpToolName("all", "get-env")), "Done."] });
  await using editor = await openEditor(world, () => "allow_once");
  const script = Bun.resolveSync("@modelcontextprotocol/server-everything/dist/index.js", import.meta.dir);
  const env = [{ name: "FROM", value: "the-editor" }];
  const { prompt } = await editor.start({
    mcpServers: [{ name: "all", command: process.execPath, args: [script, "stdio"], env }],
  });
  await prompt("Go");
  expect(world.results[0]).toContain("the-editor");
});
