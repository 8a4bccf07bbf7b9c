import { Effect } from "effect";
import { formatDollars } from "../domain/bill";
import { UserError } from "../domain/errors";
import type { Model, ModelChoice } from "../domain/model";
import { formatTokens } from "../domain/tokens";
import { Config, type ProviderInfo } from "../services/config/config";
import { findProvider } from "../services/config/provider-list";
import { Context } from "../services/context/context";
import { Prompter } from "../services/frontend/prompter";
import { ratesOf } from "../services/provider/pricing";
import { Provider } from "../services/provider/provider";
import { type CommandResult, defineCommand } from "./command";

const EFFORTS = ["default", "none", "minimal", "low", "medium", "high", "xhigh", "max"];
const HINT = "Pick, or type a model id or an effort such as low or high.";

export const model = defineCommand({
  name: "model",
  usage: "[PROVIDER] [MODEL] [EFFORT]",
  summary: "Show or change the model and its effort",
  details: `MODEL is an id or a tier, such as pro, flash or opus. EFFORT is one of ${EFFORTS.join(", ")}. The conversation goes on.`,
  needsIdle: true,
  run: Effect.fnUntraced(function* (args) {
    const provider = yield* Provider;
    const providers = (yield* Config).providers();
    const prompter = yield* Prompter;
    const current = provider.model();
    const options = optionsFor(current, providers);
    const title = `Model: ${nameOf(current)}`;
    const wanted = args || (yield* prompter.choose({ title: `${title}. ${HINT}`, options, freeText: true }));
    if (!wanted) {
      const rows = options.map(({ label, detail }) => [label, detail]);
      const table = { kind: "table", columns: ["/model", ""], rows } as const;
      return { panel: { title, blocks: prompter.present ? [] : [table] }, data: factsOf(current) };
    }
    const next = yield* provider.select(yield* choiceOf(wanted, current, providers));
    return announce(current, next, (yield* Context).size());
  }),
});

/** The model in use, its provider's tiers, then the other providers. Each value is what could follow `/model`. */
function optionsFor(
  current: Model,
  providers: readonly ProviderInfo[],
): { value: string; label: string; detail: string }[] {
  const own = providers.find(({ name }) => name === current.provider);
  const tiers = [...(own?.tiers ?? [])].map(([tier, it]) => ({
    value: tier,
    label: tier,
    detail: `${it.model}${it.context_window ? `, ${formatTokens(it.context_window)}` : ""}`,
  }));
  const others = providers.filter((it) => it !== own || (it.model && it.model !== current.model));
  return [
    { value: current.model, label: current.model, detail: "in use" },
    ...tiers,
    ...others.map(({ name, model }) => ({ value: name, label: name, detail: model || "needs a model id" })),
  ];
}

function choiceOf(
  line: string,
  current: Model,
  providers: readonly ProviderInfo[],
): Effect.Effect<ModelChoice, UserError> {
  const words = line.trim().split(/\s+/);
  const last = words.at(-1)?.toLowerCase() ?? "";
  const stated = words.at(-2)?.toLowerCase() === "effort";
  const isName = (text: string): { name: string } | undefined => findProvider(providers, text);
  const effort = stated || (EFFORTS.includes(last) && !isName(words.join(" "))) ? last : undefined;
  if (effort) words.splice(stated ? -2 : -1);
  // A provider's name may hold spaces, and may also be the id of the model in use.
  const whole = words.join(" ") === current.model ? undefined : isName(words.join(" "));
  const named = whole ?? (words.length > 1 ? isName(words.slice(0, -1).join(" ")) : undefined);
  if (!named && words.length > 1) {
    const names = providers.map(({ name }) => name).join(", ");
    return Effect.fail(
      new UserError({
        message: `/model takes [PROVIDER] [MODEL] [EFFORT]. Providers: ${names}. Efforts: ${EFFORTS.join(", ")}.`,
      }),
    );
  }
  const provider = named?.name ?? current.provider;
  const kept = provider === current.provider ? current.effort : undefined;
  return Effect.succeed({
    provider,
    model: whole ? undefined : (words.at(-1) ?? current.model),
    effort: effort === "default" ? undefined : (effort ?? kept),
  });
}

function announce(before: Model, now: Model, size: number): CommandResult {
  const { prices } = now;
  const price = prices
    ? `$${prices.input.toFixed(2)} in and $${prices.output.toFixed(2)} out a million tokens`
    : "price unknown";
  const lines = [
    `Now ${nameOf(now)}: ${formatTokens(now.contextWindow)} window${now.windowAssumed ? " (assumed)" : ""}, ${price}.`,
  ];
  const rates = ratesOf(now, size, Date.now());
  if (size > 0 && (before.model !== now.model || before.provider !== now.provider)) {
    const about = rates ? ` (about ${formatDollars(size * rates.cacheWrite)})` : "";
    lines.push(`Its cache does not hold the ${formatTokens(size)} tokens of history yet${about}.`);
  }
  return { panel: { title: "", blocks: [{ kind: "text", text: lines.join(" ") }] }, data: factsOf(now) };
}

function nameOf({ provider, model, effort }: Model): string {
  return `${model} (${provider}${effort ? `, effort ${effort}` : ""})`;
}

/** All but the key and the address. */
function factsOf({ provider, model, effort, contextWindow, prices }: Model): object {
  return { provider, model, effort, contextWindow, prices };
}
