import { existsSync } from "node:fs";
import { join } from "node:path";
import { Context, Effect, Layer, Scope } from "effect";
import { UserError } from "../../domain/errors";
import { tryLock } from "../../host/lock";
import { notify } from "../../services/frontend/events";
import { Project } from "../../services/project/project";
import type { Team } from "./team";
import type { TeamStore } from "./team-store";

/** The team that this process leads. */
export interface LedTeam {
  /** Holds its members' logs. */
  readonly folder: string;
  /** The members that are at work now. */
  readonly busy: Set<string>;
  read(): Team;
  change(change: (team: Team) => Team): Team;
}

/** A project's teams. Without any, it costs one look at the disk. */
export class Teams extends Context.Service<
  Teams,
  {
    led(): LedTeam | undefined;
    readonly store: Effect.Effect<TeamStore, UserError>;
    /** Makes this team, or none, the active one: now, and in later runs. */
    use(name: string | undefined): Effect.Effect<void, UserError>;
  }
>()("bettercode/agent/teams/Teams") {
  static readonly layer = Layer.effect(
    Teams,
    Effect.gen(function* () {
      const { userFolder, key } = yield* Project;
      const folder = join(userFolder, "teams", key);
      const scope = yield* Effect.scope;
      let led: LedTeam | undefined;
      let unlock: (() => void) | undefined;
      yield* Effect.addFinalizer(() => Effect.sync(() => unlock?.()));

      const store = yield* Effect.cached(
        Effect.flatMap(
          Effect.promise(() => import("./team-store")),
          ({ openTeamStore }) => Scope.provide(openTeamStore(folder), scope),
        ),
      );

      const use = Effect.fnUntraced(function* (name: string | undefined) {
        const teams = yield* store;
        // One lock for the project: its teams share a branch to integrate into, and one of them is active.
        unlock ??= tryLock(join(folder, "lead.lock"));
        if (!unlock) {
          return yield* new UserError({
            message: "Another BetterCode leads this project's team. Close it to lead here.",
          });
        }
        teams.activate(name);
        led = undefined;
        if (name === undefined) return;
        let team = teams.change(name, (same) => same);
        const change: LedTeam["change"] = (how) => (team = teams.change(name, how));
        led = { folder: join(folder, name), busy: new Set(), read: () => team, change };
      });

      if (existsSync(folder)) {
        yield* Effect.flatMap(store, (teams) => (teams.active() ? use(teams.active()) : Effect.void)).pipe(
          Effect.catch(({ message }) => notify("warning", message)),
        );
      }
      return { led: () => led, store, use };
    }),
  );
}
