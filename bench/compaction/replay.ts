import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect, Layer } from "effect";
import { NO_USAGE } from "../../src/domain/bill";
import type { Message } from "../../src/domain/entries/messages";
import { messageTokens, prefixTokens } from "../../src/domain/tokens";
import { Config } from "../../src/services/config/config";
import { Context } from "../../src/services/context/context";
import { Events } from "../../src/services/frontend/events";
import { Lifecycle } from "../../src/services/lifecycle/lifecycle";
import { placesAt, Project } from "../../src/services/project/project";
import { describeModel } from "../../src/services/provider/model-data";
import { costOf } from "../../src/services/provider/pricing";
import { Provider } from "../../src/services/provider/provider";
import { Session } from "../../src/services/session/session";
import { anthropicCache, deepSeekCache } from "./caches";
import type { Step } from "./sessions";

export const POLICIES = ["on overflow", "at 80%", "by price"] as const;
export type Policy = (typeof POLICIES)[number];

const PREFIX = { type: "prefix", system: "word ".repeat(1500), tools: [] } as const;
const SUMMARY = `## Done\n${"word ".repeat(1200)}\n## Next\nGo on.`;
const REREAD = { reasoning: "word ".repeat(120), remark: "", input: "the archive" };

/** Runs a session through the real Context and log, with a stand-in for the network and the clock. Returns USD. */
export async function replay(steps: readonly Step[], id: string, policy: Policy): Promise<number> {
  const described = describeModel({ provider: "bench", protocol: "openai", baseUrl: "", apiKey: "", model: id });
  const model = { ...described, offPeak: undefined };
  const cache = (id.startsWith("claude") ? anthropicCache : deepSeekCache)(prefixTokens(PREFIX));
  const root = realpathSync(mkdtempSync(join(tmpdir(), "bettercode-bench-")));
  const realNow = Date.now;
  let now = 0;
  let next: Pick<Step, "reasoning" | "remark" | "input">;
  let calls = 0;

  const provider = Effect.map(Session, (session) =>
    Provider.of({
      // With no price to go by, Context cuts only to fit the window.
      model: () => (policy === "by price" ? model : { ...model, prices: undefined }),
      select: () => Effect.succeed(model),
      complete({ messages, cause }) {
        const call = {
          type: "call",
          id: `c${calls++}`,
          name: "tool",
          arguments: JSON.stringify({ input: next.input }),
        };
        const said = [{ type: "reasoning", text: next.reasoning }, { type: "text", text: next.remark }, call];
        const parts = cause === "summary" ? [{ type: "text", text: SUMMARY }] : said;
        const origin = { provider: model.provider, model: id };
        const reply: any = { type: "assistant", ...origin, parts, stop: "end" };
        const usage = { ...NO_USAGE, ...cache.send(messages, now), output: messageTokens(reply) };
        return Effect.as(
          session.append({ type: "usage", cause, ...origin, usage, cost: costOf(model, usage, now) }),
          reply,
        );
      },
    }),
  );

  const run = Effect.gen(function* () {
    const session = yield* Session;
    const context = yield* Context;
    const results: Message[] = [];
    const take = Effect.fnUntraced(function* (reply: typeof next, output: string) {
      next = reply;
      if (policy === "at 80%" && context.size() > 0.8 * model.contextWindow) yield* context.compact("");
      yield* context.ask;
      const [callId = ""] = session.transcript().unanswered.keys();
      return yield* session.append({ type: "tool_result", callId, tool: "tool", summary: "", ok: true, output });
    });

    yield* session.append(PREFIX);
    for (const step of steps) {
      now += step.seconds * 1000;
      if (step.user) yield* session.append({ type: "user", text: step.user });
      const { needs } = step;
      if (needs !== undefined && !session.transcript().messages.includes(results[needs]!)) {
        results[needs] = yield* take(REREAD, steps[needs]!.result);
      }
      results.push(yield* take(step, step.result));
    }
    return session.bill().cost;
  });

  const layer = Context.layer.pipe(
    Layer.provideMerge(Layer.effect(Provider, provider)),
    Layer.provideMerge(Session.layer({ path: join(root, "log.jsonl"), resumed: false })),
    Layer.provide([
      Lifecycle.layer,
      Layer.succeed(Config, { settings: { context: { summary: true } } } as any),
      Layer.succeed(Events, { emit() {} }),
      Layer.succeed(Project, placesAt(root)),
    ]),
  );
  Date.now = () => now;
  try {
    return await Effect.runPromise(Effect.provide(run, layer));
  } finally {
    Date.now = realNow;
    rmSync(root, { recursive: true, force: true });
  }
}
