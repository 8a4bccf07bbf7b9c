import { expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { startWorld, type TerminalProcess } from "../../support";

/** Answers questions in the order that they appear. */
function dialogue(terminal: TerminalProcess) {
  let read = 0;
  return async (question: RegExp, answer: string | ((match: RegExpExecArray) => string)) => {
    await terminal.waitFor((text) => question.test(text.slice(read)));
    const match = question.exec(terminal.text().slice(read))!;
    read = terminal.text().length;
    terminal.type(`${typeof answer === "string" ? answer : answer(match)}\r`);
  };
}

async function setUpWithoutKey(terminal: TerminalProcess, address: string) {
  const answer = dialogue(terminal);
  await answer(/(\d+)\. Another address[^]*Number/, ([, number]) => number);
  await answer(/address of the API.*:/, address);
  await answer(/Which protocol[^]*Number/, "1");
  await answer(/Paste your key.*:/, "");
  await answer(/1\. only[^]*Number/, "1");
}

test("a wrong key is caught, the right one is saved for the user alone, and the task runs", async () => {
  const homeFiles = { ".bettercode/config.yaml": "# Mine\nui:\n  theme: light\n" };
  await using world = await startWorld({ config: false, homeFiles, script: ["First.", "Second."] });
  await using service = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname } = new URL(request.url);
      if (request.headers.get("authorization") !== "Bearer right-key-123") return new Response("", { status: 401 });
      if (pathname === "/v1/models") return Response.json({ data: [{ id: "small" }, { id: "large" }] });
      return fetch(world.server.url + pathname, { method: "POST", body: await request.text() });
    },
  });

  const terminal = world.terminal("hello");
  const answer = dialogue(terminal);
  await answer(/(\d+)\. Another address[^]*Number/, ([, number]) => number);
  await answer(/address of the API.*:/, `${service.url.href}typo`);
  await answer(/Which protocol[^]*Number/, "1");
  await answer(/Paste your key.*:/, "");
  await answer(/2\. Start over[^]*Number/, "2");
  await answer(/(\d+)\. Another address[^]*Number/, ([, number]) => number);
  await answer(/address of the API.*:/, "localhost");
  await answer(/must start with.*:/, `${service.url.href}v1/chat/completions`);
  await answer(/Which protocol[^]*Number/, "1");
  await answer(/Paste your key.*:/, "wrong-key-123");
  await answer(/refused the key[^]*Number/, "1");
  await answer(/Paste your key.*:/, " right-key-123 ");
  await answer(/2\. large[^]*Number/, "2");
  expect(await terminal.exited).toBe(0);
  expect(terminal.raw).not.toContain("key-123");

  const path = join(world.home, ".bettercode/config.yaml");
  expect(readFileSync(path, "utf8")).toStartWith(homeFiles[".bettercode/config.yaml"]);
  if (process.platform !== "win32") expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readdirSync(world.project)).toEqual([]);
  expect((await world.run("again")).stdout).toBe("Second.\n");
  expect(world.requests.map(({ body }) => body.model)).toEqual(["large", "large"]);
});

test("an address with no path gets /v1, and a server may need no key", async () => {
  const pages = { "/v1/models": { data: [{ id: "only" }] } };
  await using world = await startWorld({ config: false, pages, script: ["Hi."] });
  const terminal = world.terminal("hello");
  await setUpWithoutKey(terminal, world.server.url);
  await terminal.waitFor("Hi.");
  expect(world.read(join(world.home, ".bettercode/config.yaml"))).toContain(`base_url: ${world.server.url}/v1\n`);
});

test("/status names the file that was just written", async () => {
  await using world = await startWorld({ config: false, pages: { "/v1/models": { data: [{ id: "only" }] } } });
  const terminal = world.terminal("/status");
  await setUpWithoutKey(terminal, world.server.url);
  await terminal.exited;
  expect(terminal.text()).toMatch(/Settings +\S+config\.yaml/);
});

test("backing out saves nothing", async () => {
  await using world = await startWorld({ config: false, env: { GEMINI_API_KEY: "dummy" } });
  const terminal = world.terminal("hello");
  await dialogue(terminal)(/1\. gemini +its key is in your environment[^]*Qwen[^]*Number/, "");
  expect(await terminal.exited).toBe(2);
  expect(world.exists(join(world.home, ".bettercode/config.yaml"))).toBe(false);
});
