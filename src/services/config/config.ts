import { Context, Effect, Layer, type Scope } from "effect";
import { UserError } from "../../domain/errors";
import type { Flags } from "../../domain/flags";
import type { Endpoint, ModelChoice } from "../../domain/model";
import { expandVariables } from "../../domain/variables";
import type { Events } from "../frontend/events";
import { notify } from "../frontend/events";
import { Prompter } from "../frontend/prompter";
import { Project } from "../project/project";
import { valueAt } from "./document";
import { endpointOf, type Tiers, tiersOf } from "./endpoint";
import { loadSettings } from "./load-settings";
import { findProvider, type Known, listProviders, startingProviders } from "./provider-list";
import type { Settings } from "./settings";
import { Trust } from "./trust";
import { VENDORS } from "./vendors";

export interface ProviderInfo {
  readonly name: string;
  /** Empty for a vendor that has no default. */
  readonly model: string;
  readonly origin: Known["origin"];
  readonly tiers: Tiers;
}

type Needs = Project | Events | Prompter | Trust;

export class Config extends Context.Service<
  Config,
  {
    /** Defaults, files, environment and flags, merged. Keys are spelled as in the YAML. */
    readonly settings: Settings;
    readonly flags: Flags;
    /** The files that were read, lowest first. */
    readonly files: readonly string[];
    /** Those in the settings, cc-switch's, and the vendors whose key is in the environment. */
    providers(): readonly ProviderInfo[];
    /** Settles a choice. With none, that is the flags or the default, and the user is asked if there is no one. */
    endpoint(choice?: ModelChoice): Effect.Effect<Endpoint, UserError>;
    /** Every provider key that we know of, for keeping them from commands and logs. */
    keys(): readonly string[];
  }
>()("bettercode/services/config/Config") {
  static layer(flags: Flags): Layer.Layer<Config, UserError, Needs> {
    return Layer.effect(Config, make(flags));
  }
}

/** Anything shorter is a stand-in such as `none`, and hiding it would spoil ordinary text. */
const SHORTEST_KEY = 8;

const make = Effect.fnUntraced(function* (
  flags: Flags,
): Effect.fn.Return<Config["Service"], UserError, Needs | Scope.Scope> {
  const services = yield* Effect.context<Needs | Scope.Scope>();
  const { settings, files } = yield* loadSettings(yield* Project, flags, (yield* Trust).trusted());
  const providers = listProviders(files, [], process.env);
  const candidates = startingProviders(providers, files, flags);
  let first = flags.provider
    ? findProvider(providers, flags.provider)
    : candidates.length === 1
      ? candidates[0]
      : undefined;

  const named = (name: string): Effect.Effect<Known, UserError> => {
    const found = findProvider(providers, name);
    const names = [...new Set([...providers, ...VENDORS].map((it) => it.name))].join(", ");
    return found
      ? Effect.succeed(found)
      : Effect.fail(new UserError({ message: `There is no provider ${name}. Use one of: ${names}.` }));
  };

  const settleFirst = Effect.gen(function* () {
    return (first ??= yield* flags.provider ? named(flags.provider) : pick(candidates));
  });

  const endpoint = Effect.fnUntraced(function* (choice: ModelChoice = {}) {
    const mapped = choice.provider ? undefined : valueAt(settings.agent_models, [choice.model ?? ""]);
    if (typeof mapped === "string") return yield* reach(yield* named(mapped), { effort: choice.effort });
    if (choice.provider) return yield* reach(yield* named(choice.provider), choice);
    return yield* reach(yield* settleFirst, {
      model: choice.model ?? flags.model,
      effort: choice.effort ?? flags.effort,
    });
  }, Effect.provideContext(services));

  const reach = (provider: Known, choice: ModelChoice): Effect.Effect<Endpoint, UserError> =>
    endpointOf(
      provider,
      choice,
      provider.name === first?.name && provider.origin !== "cc-switch" ? flags.apiKey : undefined,
    );

  return {
    settings,
    flags,
    files: files.map(({ document }) => document.path),
    providers: () => providers.map((it) => ({ name: it.name, model: it.model, origin: it.origin, tiers: tiersOf(it) })),
    endpoint,
    keys() {
      const written = [...files.flatMap((file) => file.providers), ...providers].map(
        (it) => expandVariables(it.api_key ?? "").text,
      );
      const variables = [...VENDORS.map(({ variable }) => variable), "ANTHROPIC_AUTH_TOKEN"];
      const all = [flags.apiKey, ...written, ...variables.map((name) => process.env[name])].map(
        (key) => key?.trim() ?? "",
      );
      return [...new Set(all)].filter((key) => key.length >= SHORTEST_KEY);
    },
  };
});

const pick = Effect.fnUntraced(function* (candidates: readonly Known[]) {
  const prompter = yield* Prompter;
  const [head] = candidates;
  if (!head)
    return yield* new UserError({
      message: "No provider is set up. Set DEEPSEEK_API_KEY, ANTHROPIC_API_KEY or OPENAI_API_KEY.",
    });
  if (!prompter.present && head.origin === "vendor") {
    yield* notify("info", `Several keys are set. Using ${head.name}; --provider picks another.`);
    return head;
  }
  const options = candidates.map(({ name, model }) => ({ value: name, label: name, detail: model }));
  const name = yield* prompter.choose({ title: "Which provider?", options });
  const names = candidates.map((it) => it.name).join(", ");
  const message = `No provider is the one default. Give --provider with one of: ${names}. Or mark one with default: true.`;
  return candidates.find((it) => it.name === name) ?? (yield* new UserError({ message }));
});
