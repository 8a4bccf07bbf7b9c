import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { weightsThatFit } from "../../../src/services/config/local/weights";
import { startWorld, type World } from "../../support";

const portOf = (world: World) => ({ BETTERCODE_LOCAL_PORTS: new URL(world.server.url).port });

const LLAMA_CPP = {
  "/v1/models": { data: [{ id: "small", owned_by: "llamacpp", meta: { n_ctx_train: 262144 } }] },
  "/props": { default_generation_settings: { n_ctx: 20480 } },
};

/** Each server's own routes. The window in force is always 20480. */
const SERVERS = {
  "llama.cpp": LLAMA_CPP,
  vLLM: { "/v1/models": { data: [{ id: "small", owned_by: "vllm", max_model_len: 20480 }] } },
  Ollama: {
    "/api/tags": {
      models: [
        { name: "big:cloud", digest: "1", remote_host: "https://example.com" },
        { name: "small", digest: "2" },
      ],
    },
    "/api/show": { capabilities: ["completion", "tools"], model_info: { "qwen3.context_length": 262144 } },
    "/api/generate": { done: true },
    "/api/ps": { models: [{ name: "small", context_length: 20480 }] },
  },
  "LM Studio": {
    "/api/v1/models": {
      models: [
        { type: "embedding", key: "embed", loaded_instances: [{ config: { context_length: 512 } }] },
        { type: "llm", key: "unloaded", max_context_length: 262144, loaded_instances: [] },
        { type: "llm", key: "small", loaded_instances: [{ config: { context_length: 20480 } }] },
      ],
    },
  },
};

describe.concurrent("--local with a running server", () => {
  test.each(Object.entries(SERVERS))("finds %s, and uses the window in force", async (name, pages) => {
    await using world = await startWorld({ config: false, pages, script: ["Hello."] });
    // A request sent through this proxy would arrive with a whole address as its path.
    const env = { ...portOf(world), OPENAI_API_KEY: "sk-not-for-local", HTTP_PROXY: world.server.url };
    const run = await world.run(["--local", "Say hello."], { env });
    expect(run).toMatchObject({ exitCode: 0, stdout: "Hello.\n" });
    expect(run.stderr).toContain(`small on ${name}`);
    expect(run.stderr).toContain("20480");
    expect(world.requests.map(({ url, body }) => [url, body.model])).toEqual([["/v1/chat/completions", "small"]]);
    expect(JSON.stringify(world.requests[0]!.headers)).not.toContain("sk-not-for-local");
  });

  test("/model local switches to it, and its session does not resume on another provider unasked", async () => {
    await using world = await startWorld({ pages: LLAMA_CPP, script: ["One.", { text: "Two.", breaksPrefix: true }] });
    await world.run("Hi");
    await world.run(["-c", "/model local"], { env: portOf(world) });
    await world.run(["-c", "A secret"], { env: portOf(world) });
    const run = await world.run(["-c", "Go on"], { env: { BETTERCODE_LOCAL_PORTS: "none", PATH: world.home } });
    expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("used the local model small") });
    expect(world.requests.map(({ body }) => body.model)).toEqual(["test-model", "small"]);
  });

  test("says why it waits while a server loads its model", async () => {
    await using world = await startWorld({ config: false, pages: LLAMA_CPP });
    let loading = true;
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: ({ url }) =>
        loading
          ? Response.json({ error: { message: "Loading model" } }, { status: 503 })
          : fetch(world.server.url + new URL(url).pathname),
    });
    const run = world.spawn(["--local", "/model"], { env: { BETTERCODE_LOCAL_PORTS: String(server.port) } });
    await run.waitFor("Waiting for a local server");
    loading = false;
    expect(await run.exited).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("small") });
  });

  test("waits for a local model longer than for any other", async () => {
    const script = [{ text: "Slow.", eventIntervalMs: 250 }];
    await using world = await startWorld({ config: { provider_stall_ms: 200 }, pages: LLAMA_CPP, script });
    expect(await world.run(["--local", "Hi"], { env: portOf(world) })).toMatchObject({
      exitCode: 0,
      stdout: "Slow.\n",
    });
  });

  test("names the models on offer when --model is not one of them", async () => {
    await using world = await startWorld({ config: false, pages: SERVERS.Ollama });
    const run = await world.run(["--local", "--model", "big:cloud", "Hi"], { env: portOf(world) });
    expect(run.exitCode).toBe(2);
    expect(run.stderr).toContain("No local server offers big:cloud. Found: small on Ollama");
  });

  test("sends nothing to a server of unknown kind, which may be a gateway", async () => {
    const pages = { "/v1/models": { data: [{ id: "gpt-6-sol", owned_by: "openai" }] } };
    await using world = await startWorld({ config: false, pages });
    const run = await world.run(["--local", "Hi"], { env: { ...portOf(world), PATH: world.home } });
    expect(run.exitCode).toBe(2);
    expect(run.stderr).toContain("No local server");
    expect(world.requests).toEqual([]);
  });
});

/** Stands in for llama-server: checks the key, is still loading at first, and hands the rest to the scripted model. */
const LLAMA_SERVER = `#!${process.execPath}
const argument = (name) => process.argv[process.argv.indexOf(name) + 1];
if ((await Bun.file(argument("--model")).text()) !== "weights") throw new Error("not a GGUF file");
await Bun.write(process.env.HOME + "/pid", String(process.pid));
let loading = true;
Bun.serve({ hostname: argument("--host"), port: argument("--port"), async fetch(request) {
  if (request.headers.get("authorization") !== "Bearer " + process.env.LLAMA_API_KEY) return new Response("", { status: 401 });
  if (loading && !(loading = false)) return Response.json({ error: { message: "Loading model" } }, { status: 503 });
  const body = request.method === "POST" ? await request.text() : undefined;
  return fetch(process.env.UPSTREAM + new URL(request.url).pathname, { method: request.method, body });
} });
`;

async function withLlamaServer(script: string[] = []) {
  const homeFiles = { "bin/llama-server": LLAMA_SERVER };
  const world = await startWorld({ config: false, pages: LLAMA_CPP, script, homeFiles });
  Object.assign(world.env, { PATH: join(world.home, "bin"), UPSTREAM: world.server.url });
  return world;
}

describe.concurrent.skipIf(process.platform === "win32")("--local with llama-server installed", () => {
  test("serves the named file, and stops the server on exit", async () => {
    await using world = await withLlamaServer(["Hello."]);
    world.write({ "my model.gguf": "weights" });
    const run = await world.run(["--local", "--model", "my model.gguf", "Hi"]);
    expect(run).toMatchObject({ exitCode: 0, stdout: "Hello.\n" });
    expect(world.requests[0]!.body.model).toBe("small");
    expect(() => process.kill(Number(world.read("../home/pid")), 0)).toThrow();
  });

  test("shows the server's log when it fails to start", async () => {
    await using world = await withLlamaServer();
    world.write({ "broken.gguf": "rubbish" });
    const run = await world.run(["--local", "--model", "broken.gguf", "Hi"]);
    expect(run.exitCode).toBe(2);
    expect(run.stderr).toContain("error: not a GGUF file");
  });

  test("downloads only when the user agrees, shows progress, and resumes a broken download", async () => {
    const ranges: string[] = [];
    using hub = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch({ method, headers }) {
        if (method === "HEAD") return new Response("weights");
        ranges.push(headers.get("range")!);
        return ranges.length === 1 ? new Response("wei") : new Response("ghts", { status: 206 });
      },
    });
    await using world = await withLlamaServer(["Hello.", "Again."]);
    world.env.HF_ENDPOINT = hub.url.href;
    const unasked = await world.run(["--local", "Hi"]);
    expect([unasked.exitCode, ranges]).toEqual([2, []]);

    for (const [exitCode, shown] of [
      [2, "got 3 bytes, and expected 7"],
      [0, "100% of"],
    ] as const) {
      const terminal = world.terminal(["--local", "Hi"], { cols: 300 });
      await terminal.waitFor(/Download Qwen.*Enter cancels/s);
      terminal.type("1\r");
      expect(await terminal.exited).toBe(exitCode);
      expect(terminal.text()).toContain(shown);
    }
    expect(ranges).toEqual(["bytes=0-", "bytes=3-"]);
    expect(await world.run(["--local", "Hi"])).toMatchObject({ exitCode: 0, stdout: "Again.\n" });
  });
});

test("the weights on offer leave room in memory", () => {
  const largest = (gibibytes: number) => weightsThatFit(gibibytes * 2 ** 30)[0]?.gigabytes;
  expect([2, 4, 8, 16, 32, 64].map(largest)).toEqual([undefined, 0.8, 2.7, 5.7, 5.7, 22.1]);
});
