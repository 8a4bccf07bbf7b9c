import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/compile";
import { PROTOCOLS, startWorld } from "../support";

// Opt-in: it talks to a real model, which costs time or money. CONTRIBUTING.md lists the variables.
const { LIVE_URL, LIVE_MODEL, LIVE_KEY, LIVE_PROTOCOLS, LIVE_WINDOW } = process.env;
const protocols = PROTOCOLS.filter((protocol) => (LIVE_PROTOCOLS ?? "openai").split(",").includes(protocol));
const MODELS_OWN_ENDINGS = ["completed", "max_steps", "tool_errors", "repeated_calls", "output_limit"];
const HOUR = 3_600_000;

// A weak model may fail its task. What is asserted is our side: no request is refused, and every call is answered.
test.skipIf(!LIVE_URL).each(protocols)(
  "a real model works on a real package through %s",
  async (protocol) => {
    const provider = {
      base_url: protocol === "anthropic" ? LIVE_URL!.replace(/\/v1\/?$/, "") : LIVE_URL,
      model: LIVE_MODEL,
      api_key: "${LIVE_KEY}",
      context_window: Number(LIVE_WINDOW ?? 32_000),
    };
    await using world = await startWorld({
      protocol,
      provider,
      config: { provider_stall_ms: HOUR },
      env: { LIVE_KEY: LIVE_KEY ?? "none" },
      // Reads and edits only: a real model's commands are not to be trusted on the machine that runs the tests.
      args: ["--output", "json", "--permission-mode", "strict", "--allow", "edit_file", "--max-steps", "4"],
    });
    cpSync(join(ROOT, "node_modules", "isexe"), world.project, { recursive: true });

    const asked = await world.run("Use read_file on package.json, then tell me the package's licence.");
    const changed = await world.run(["--continue", 'Use edit_file on package.json to replace "ISC" with "MIT".']);
    const events = [...asked.events, ...changed.events];
    const ofType = (wanted: string) => events.filter(({ type }) => type === wanted);
    const parts = ofType("assistant").flatMap((reply) => reply.parts);
    const calls = parts.filter(({ type }) => type === "call");
    console.log({
      said: parts.map((part) => part.text ?? `${part.name}(${part.arguments})`),
      usage: changed.result.usage,
      namedTheLicence: asked.result.answer?.includes("ISC"),
      editIsOnDisk: world.read("package.json").includes('"MIT"'),
    });

    for (const { result } of [asked, changed]) expect(MODELS_OWN_ENDINGS, result.error).toContain(result.reason);
    expect(ofType("retry")).toEqual([]);
    expect(ofType("usage").filter(({ estimated, usage }) => estimated || usage.output === 0)).toEqual([]);
    expect(calls, "The model called no tool, so calls went untested.").not.toBeEmpty();
    expect(ofType("tool_result").map(({ callId }) => callId)).toEqual(calls.map(({ id }) => id));
  },
  HOUR,
);
