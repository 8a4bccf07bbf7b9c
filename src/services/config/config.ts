import { Context, type Effect } from "effect";
import type { UserError } from "../../domain/errors";
import type { Flags } from "../../domain/flags";
import type { Endpoint, ModelChoice } from "../../domain/model";
import type { Settings } from "./settings";

export class Config extends Context.Service<
  Config,
  {
    /** Defaults, files, environment and flags, merged. Keys are spelled as in the YAML. */
    readonly settings: Settings;
    readonly flags: Flags;
    /** The files that were read, lowest first. */
    readonly files: readonly string[];
    /** Settles a choice. With none, that is the flags or the default, and the user is asked if there is no one. */
    endpoint(choice?: ModelChoice): Effect.Effect<Endpoint, UserError>;
    /** Every provider key that we know of, for keeping them from commands and logs. */
    keys(): readonly string[];
  }
>()("bettercode/services/config/Config") {}
