import { Context, Effect, Layer, type Scope } from "effect";
import type { UserError } from "../../domain/errors";
import type { Flags } from "../../domain/flags";
import type { Endpoint, ModelChoice } from "../../domain/model";
import { expandVariables } from "../../domain/variables";
import { keepLoopbackOffProxy } from "../../host/proxy";
import type { Events } from "../frontend/events";
import type { Prompter } from "../frontend/prompter";
import { Project } from "../project/project";
import { type Tiers, tiersOf } from "./endpoint";
import { loadSettings } from "./load-settings";
import { makeProviderChoice } from "./provider-choice";
import type { Known } from "./provider-list";
import type { Settings } from "./settings";
import { userSettingsPath } from "./settings-files";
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
    /** The files that were read, or written by the first-run questions, lowest first. */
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
  keepLoopbackOffProxy();
  const project = yield* Project;
  const { settings, files } = yield* loadSettings(project, flags, (yield* Trust).trusted());
  const { providers, endpoint, localKeys } = yield* makeProviderChoice(settings, files, flags);
  return {
    settings,
    flags,
    get files() {
      const saved = providers().some(({ origin }) => origin === "chosen") ? [userSettingsPath(project)] : [];
      return [...new Set([...saved, ...files.map(({ document }) => document.path)])];
    },
    providers: () =>
      providers().map((it) => ({ name: it.name, model: it.model, origin: it.origin, tiers: tiersOf(it) })),
    endpoint,
    keys() {
      const written = [...files.flatMap((file) => file.providers), ...providers()].map(
        (it) => expandVariables(it.api_key ?? "").text,
      );
      const variables = [...VENDORS.map(({ variable }) => variable), "ANTHROPIC_AUTH_TOKEN"].map(
        (name) => process.env[name],
      );
      const all = [flags.apiKey, ...written, ...variables, ...localKeys()].map((key) => key?.trim() ?? "");
      return [...new Set(all)].filter((key) => key.length >= SHORTEST_KEY);
    },
  };
});
