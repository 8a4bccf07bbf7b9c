import { existsSync } from "node:fs";
import { join } from "node:path";
import { Effect, type Scope, Semaphore } from "effect";
import { UserError } from "../../domain/errors";
import type { Flags } from "../../domain/flags";
import type { Endpoint, ModelChoice } from "../../domain/model";
import { type Events, notify } from "../frontend/events";
import { Prompter } from "../frontend/prompter";
import { Project } from "../project/project";
import { valueAt } from "./document";
import { endpointOf } from "./endpoint";
import type { SettingsFile } from "./load-settings";
import { findProvider, type Known, listProviders, LOCAL, startingProviders } from "./provider-list";
import type { Settings } from "./settings";
import { VENDORS } from "./vendors";

type Needs = Project | Events | Prompter | Scope.Scope;

const loadLocal = Effect.promise(() => import("./local/local-endpoint"));

/** Knows every provider, and settles once which of them the run starts with. */
export const makeProviderChoice = Effect.fnUntraced(function* (
  settings: Settings,
  files: readonly SettingsFile[],
  flags: Flags,
) {
  const services = yield* Effect.context<Needs>();
  const wanted = flags.local ? LOCAL.name : flags.provider;
  const known = listProviders(files, yield* imported(settings), process.env);
  const candidates = startingProviders(known, files, flags);
  let first = flags.local
    ? LOCAL
    : wanted
      ? findProvider(known, wanted)
      : candidates.length === 1
        ? candidates[0]
        : undefined;
  const providers = (): Known[] =>
    first && !known.includes(first) ? [first, ...known.filter((it) => it.name !== first?.name)] : known;
  const announced = new Set<string>();
  const local: Endpoint[] = [];

  const named = (name: string): Effect.Effect<Known, UserError> => {
    const found = findProvider(providers(), name);
    if (found) return Effect.succeed(found);
    const names = [...new Set([...known, ...VENDORS].map((it) => it.name))].join(", ");
    return Effect.fail(new UserError({ message: `There is no provider ${name}. Use one of: ${names}.` }));
  };

  const reach = Effect.fnUntraced(function* (provider: Known, choice: ModelChoice) {
    if (provider === LOCAL) {
      let served = local.find(({ model }) => !choice.model || choice.model === flags.model || model === choice.model);
      if (!served) local.push((served = yield* (yield* loadLocal).localEndpoint(choice.model)));
      return { ...served, effort: choice.effort };
    }
    const flagKey = provider === first ? flags.apiKey : undefined;
    if (provider.origin !== "cc-switch") return yield* endpointOf(provider, choice, flagKey);
    const endpoint = yield* endpointOf(provider, choice);
    if (!announced.has(provider.name)) {
      announced.add(provider.name);
      const unused = flagKey ? " It has its own key, so --api-key is not used." : "";
      yield* notify("info", `Using ${provider.name} from cc-switch, at ${new URL(endpoint.baseUrl).host}.${unused}`);
    }
    return endpoint;
  });

  const endpoint = Effect.fnUntraced(
    function* (choice: ModelChoice = {}) {
      if (choice.provider) return yield* reach(yield* named(choice.provider), choice);
      const effort = choice.effort ?? flags.effort;
      const mapped = valueAt(settings.agent_models, [choice.model ?? (wanted ? "" : (flags.model ?? ""))]);
      if (typeof mapped === "string") return yield* reach(yield* named(mapped), { effort });
      first ??= yield* wanted ? named(wanted) : candidates.length > 0 ? pick(candidates) : setUp(known, flags);
      return yield* reach(first, { model: choice.model ?? flags.model, effort });
    },
    Effect.provideContext(services),
    Semaphore.makeUnsafe(1).withPermit,
  );

  return { providers, endpoint, localKeys: () => local.map(({ apiKey }) => apiKey) };
});

const imported = Effect.fnUntraced(function* ({ cc_switch }: Settings) {
  const project = yield* Project;
  if (!(cc_switch.enabled ?? existsSync(join(project.home, ".cc-switch")))) return [];
  const { importCcSwitch } = yield* Effect.promise(() => import("./cc-switch/import"));
  const { providers, notices } = importCcSwitch(project, cc_switch);
  if (notices.length > 0) yield* notify("warning", `cc-switch: ${notices.join(" ")}`);
  return providers;
});

const pick = Effect.fnUntraced(function* (candidates: readonly Known[]) {
  const prompter = yield* Prompter;
  const [head] = candidates;
  if (!prompter.present && head?.origin === "vendor") {
    yield* notify("info", `Several keys are set. Using ${head.name}; --provider picks another.`);
    return head;
  }
  const options = candidates.map(({ name, model }) => ({ value: name, label: name, detail: model }));
  const name = yield* prompter.choose({ title: "Which provider?", options });
  const names = candidates.map((it) => it.name).join(", ");
  const message = `No provider is the one default. Give --provider with one of: ${names}. Or mark one with default: true.`;
  return candidates.find((it) => it.name === name) ?? (yield* new UserError({ message }));
});

const setUp = Effect.fnUntraced(function* (found: readonly Known[], flags: Flags) {
  if (flags.apiKey || !(yield* Prompter).present) return yield* new UserError({ message: whatIsMissing(found, flags) });
  const { firstRun } = yield* Effect.promise(() => import("./first-run"));
  return yield* firstRun(found, yield* (yield* loadLocal).localOffer);
});

function whatIsMissing(found: readonly Known[], flags: Flags): string {
  const list = (providers: readonly { name: string }[]): string => providers.map(({ name }) => name).join(", ");
  if (flags.apiKey) return `Say whose key --api-key is, by --provider with one of: ${list(VENDORS)}.`;
  if (found.length > 0) return `No provider is the default. Give --provider with one of: ${list(found)}.`;
  const elsewhere = VENDORS.find(({ variable }) => process.env[variable]?.trim());
  return elsewhere
    ? `${elsewhere.variable} is not used, since ${elsewhere.addressVariable} names another host. Run bettercode on a terminal to set up that address.`
    : "No provider is set up. Export DEEPSEEK_API_KEY, ANTHROPIC_API_KEY or OPENAI_API_KEY, or start `bettercode` on a terminal to choose one.";
}
