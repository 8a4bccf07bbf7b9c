import { Clock, Context as Services, Effect, Layer, Semaphore } from "effect";
import type { CompactionEntry } from "../../domain/entries/compaction";
import type { AssistantEntry } from "../../domain/entries/messages";
import { ProviderError } from "../../domain/errors";
import { formatTokens } from "../../domain/tokens";
import { Config } from "../config/config";
import { Lifecycle } from "../lifecycle/lifecycle";
import { Project } from "../project/project";
import { Provider } from "../provider/provider";
import { Session } from "../session/session";
import { type Budget, budgetOf, densityOf, LEAST_PRICE_GAIN, sizeOf, statedWindow } from "./budget";
import type { Order } from "./choose-plan";

/** Keeps one agent's history within its model's window, and cuts it earlier when that is cheaper. */
export class Context extends Services.Service<
  Context,
  {
    /** The size of the next request, in tokens. */
    size(): number;
    budget(): Budget;
    /** Sends the transcript, made to fit if need be, and records the reply. */
    readonly ask: Effect.Effect<AssistantEntry, ProviderError>;
    /** Compacts now, between turns. Nothing, when there is nothing to gain. */
    compact(focus: string): Effect.Effect<CompactionEntry | undefined>;
  }
>()("bettercode/services/context/Context") {
  static readonly layer = Layer.effect(
    Context,
    Effect.suspend(() => make),
  );
}

const MAX_OVERFLOWS = 4;
/** One refusal that names no size is too little to believe in a smaller window than this. */
const LEAST_GUESSED_WINDOW = 16_000;

const loadCompact = Effect.promise(() => import("./compact"));
const loadPriceRule = Effect.promise(() => import("./price-rule"));
const removeFiles = async (project: Project["Service"], id: string): Promise<void> =>
  (await import("./context-files")).removeContextFiles(project, id);
const loadArchive = Effect.promise(() => import("./archive"));

const make = Effect.gen(function* () {
  const session = yield* Session;
  const provider = yield* Provider;
  const project = yield* Project;
  const { settings } = yield* Config;
  // A turn that starts during `/compact` waits for it.
  const inOrder = Semaphore.makeUnsafe(1).withPermit;
  /** The windows that overflow errors have shown, by provider and model. */
  const shown = new Map<string, number>();
  const modelKey = (): string => `${provider.model().provider}/${provider.model().model}`;
  let archivesChecked = !session.resumed;

  yield* (yield* Lifecycle).join({
    sessionEnd: (reason) =>
      reason === "clear" ? Effect.ignore(Effect.tryPromise(() => removeFiles(project, session.id))) : Effect.void,
  });

  const size = (): number => sizeOf(session.transcript());
  const budget = (): Budget => budgetOf(provider.model(), shown.get(modelKey()) ?? provider.model().contextWindow);
  const compact = (order: Order): Effect.Effect<CompactionEntry | undefined> =>
    Effect.flatMap(loadCompact, ({ runCompaction }) =>
      runCompaction({ session, provider, project, budget: budget(), summaries: settings.context.summary }, order),
    );

  const prepare = Effect.gen(function* () {
    if (!archivesChecked && session.entries().some(({ type }) => type === "compaction")) {
      (yield* loadArchive).restoreArchives(project, session.entries());
    }
    archivesChecked = true;
    const now = budget();
    const transcript = session.transcript();
    if (size() > now.limit) {
      yield* compact({ trigger: "window" });
      const least = transcript.estimate * densityOf(transcript);
      if (least > now.window) return yield* tooLarge(`About ${formatTokens(least)} tokens are left`, now);
    } else if (provider.model().prices && transcript.estimate > now.recent + LEAST_PRICE_GAIN) {
      const { bestCut } = yield* loadPriceRule;
      const cut = bestCut(transcript, provider.model(), now, yield* Clock.currentTimeMillis, settings.context.summary);
      if (cut && cut.net > 0) yield* compact({ trigger: "price", fold: cut.fold });
    }
  });

  /** Whether another try has a better chance. */
  const recover = Effect.fnUntraced(function* ({ message }: ProviderError) {
    const stated = statedWindow(message);
    const { window } = budget();
    shown.set(modelKey(), Math.min(window, stated ?? Math.max(size(), LEAST_GUESSED_WINDOW)));
    if ((stated !== undefined && stated < window) || (yield* compact({ trigger: "overflow" }))) return true;
    // With next to no history, the refusal says nothing about the window.
    shown.set(modelKey(), window);
    return false;
  });

  const ask = Effect.gen(function* () {
    for (let overflows = 0; ;) {
      yield* prepare;
      const { prefix: { system, tools } = { system: "", tools: [] }, messages } = session.transcript();
      const request = { system, tools, messages, cause: "answer", tokens: size(), window: budget().window } as const;
      const result = yield* Effect.result(provider.complete(request));
      if (result._tag === "Success") return yield* session.append(result.success);
      if (result.failure.kind === "signature" && (yield* compact({ trigger: "signature" }))) continue;
      if (result.failure.kind !== "overflow") return yield* result.failure;
      if (++overflows === MAX_OVERFLOWS || !(yield* recover(result.failure))) {
        return yield* tooLarge(result.failure.message.replace(/\.$/, ""), budget());
      }
    }
  });

  return Context.of({
    size,
    budget,
    ask: inOrder(ask),
    compact: (focus) => inOrder(compact({ trigger: "manual", fold: true, focus })),
  });
});

function tooLarge(evidence: string, { window }: Budget): ProviderError {
  const problem = `Compaction cannot make this fit a window of ${formatTokens(window)} tokens. ${evidence}.`;
  return new ProviderError({
    kind: "overflow",
    message: `${problem} Use /clear, --minimal or a model with a larger window, or correct context_window.`,
  });
}
