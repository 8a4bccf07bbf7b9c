import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Clock, Duration, Effect, Layer, ManagedRuntime } from "effect";
import { callsOf } from "../../../src/domain/message-text";
import type { Endpoint } from "../../../src/domain/model";
import { Config } from "../../../src/services/config/config";
import { Context } from "../../../src/services/context/context";
import { Events } from "../../../src/services/frontend/events";
import { Lifecycle } from "../../../src/services/lifecycle/lifecycle";
import { placesAt, Project } from "../../../src/services/project/project";
import { Provider } from "../../../src/services/provider/provider";
import { Session } from "../../../src/services/session/session";
import { type ModelServerOptions, startModelServer } from "../../support/model-server";

export const KEY = "sk-dummy-key-for-tests";
export const TOOLS = [{ name: "read_file", description: "Read.", parameters: { type: "object", properties: {} } }];

export interface LineOptions extends ModelServerOptions {
  endpoint?: Partial<Endpoint>;
  /** For `provider.select({ provider: NAME })`. */
  others?: Record<string, Partial<Endpoint>>;
  stallMs?: number;
  summary?: boolean;
  system?: string;
}

/** The real Session, Provider and Context against a model server, on a clock that notes each wait and skips it. */
export async function openLine(options: LineOptions = {}) {
  const server = await startModelServer(options);
  const root = realpathSync(mkdtempSync(join(tmpdir(), "bettercode-line-")));
  const events: any[] = [];
  const waits: number[] = [];
  const listeners: ((event: any) => void)[] = [];
  const clock = { offset: 0 };
  const endpoint = ({ provider = "test" } = {}): Endpoint => {
    const own = options.others?.[provider] ?? options.endpoint;
    const baseUrl = own?.protocol === "anthropic" ? server.url : `${server.url}/v1`;
    return { provider, protocol: "openai", baseUrl, apiKey: KEY, model: "test-model", ...own };
  };
  const config: any = {
    settings: { provider_stall_ms: options.stallMs ?? 10_000, context: { summary: options.summary ?? true } },
    flags: {},
    endpoint: (choice: any) => Effect.succeed(endpoint(choice)),
  };
  const skipping = Object.create(Effect.runSync(Clock.clockWith(Effect.succeed)), {
    sleep: { value: (time: Duration.Duration) => Effect.sync(() => waits.push(Duration.toMillis(time))) },
    currentTimeMillis: { value: Effect.sync(() => Date.now() + clock.offset) },
  });
  const emit = (event: any) => [(it: any) => events.push(it), ...listeners].forEach((listener) => listener(event));
  const runtime = ManagedRuntime.make(
    Context.layer.pipe(
      Layer.provideMerge(Provider.layer()),
      Layer.provideMerge(Session.layer({ path: join(root, "log", "s.jsonl"), resumed: false })),
      Layer.provideMerge(
        Layer.mergeAll(
          Lifecycle.layer,
          Layer.succeed(Config, config),
          Layer.succeed(Events, { emit }),
          Layer.succeed(Project, placesAt(root)),
          Layer.succeed(Clock.Clock, skipping),
        ),
      ),
    ),
  );
  const [session, provider, context] = await runtime.runPromise(Effect.all([Session, Provider, Context]));
  const append = (draft: any): any => runtime.runSync(session.append(draft));
  append({ type: "prefix", system: options.system ?? "Be brief.", tools: TOOLS });

  /** Sends `text` if given, records the reply, and gives each of its calls the result `output`. */
  async function step(text?: string | object, output: string | object = "ok"): Promise<any> {
    if (text) append({ type: "user", ...(typeof text === "string" ? { text } : text) });
    const reply = await runtime.runPromise(context.ask);
    const fields = typeof output === "string" ? { output } : output;
    for (const { id, name } of callsOf(reply)) {
      append({ type: "tool_result", callId: id, tool: name, summary: id, ok: true, output: "", ...fields });
    }
    return reply;
  }

  return {
    ...{ server, root, events, waits, clock, runtime, session, provider, context, append, step },
    requests: server.requests,
    fails: (text?: string): Promise<any> =>
      step(text).then(
        () => Promise.reject(new Error("The request succeeded")),
        (error) => error,
      ),
    ofType: (type: string) => events.filter((event) => event.type === type),
    next: (type: string) => new Promise((resolve) => listeners.push((event) => event.type === type && resolve(event))),
    async [Symbol.asyncDispose]() {
      using _server = server;
      await runtime.dispose();
      rmSync(root, { recursive: true, force: true });
    },
  };
}

export const read = (input: object | string = {}, id?: string) => ({ name: "read_file", input, id });
