import { existsSync } from "node:fs";
import { join } from "node:path";
import { Context, Effect, Layer, Semaphore } from "effect";
import { UserError } from "../../domain/errors";
import type { PermissionMode } from "../../domain/flags";
import { Config } from "../config/config";
import { Trust } from "../config/trust";
import { Project } from "../project/project";
import { parseRule, type Rule, type RuleEffect } from "./rule";

const LOCAL_RULES = "permissions.local.yaml";

/** What holds for the whole run, from session to session: the stored rules, the mode and Plan Mode. */
export class Rulebook extends Context.Service<
  Rulebook,
  {
    readonly choices: { mode: PermissionMode; planning: boolean };
    rules(): readonly Rule[];
    /** Adds allow rules to the project's local file. */
    remember(expressions: readonly string[]): Effect.Effect<void, UserError>;
    /** One approval at a time, so that an answer can settle those that wait behind it. */
    readonly turn: Semaphore.Semaphore;
  }
>()("bettercode/services/permission/Rulebook") {
  static readonly layer = Layer.effect(
    Rulebook,
    Effect.gen(function* () {
      const { settings, flags } = yield* Config;
      const project = yield* Project;
      const trust = yield* Trust;
      const ruleFile = Effect.promise(() => import("./rule-file"));

      const userFile = join(project.userFolder, "permissions.yaml");
      const localFile = join(project.projectFolder, LOCAL_RULES);
      const forbidden = settings.security.forbidden_write_patterns.map(
        (pattern) => `write_file(${/\/./.test(pattern) ? "" : "**/"}${pattern})`,
      );
      const rules = [
        ...(yield* parseAll("deny", flags.deny ?? [], "--deny")),
        ...(yield* parseAll("allow", flags.allow ?? [], "--allow")),
        ...(yield* parseAll("deny", forbidden, "security.forbidden_write_patterns")),
      ];
      for (const path of new Set([userFile, join(project.projectFolder, "permissions.yaml"), localFile])) {
        if (!existsSync(path)) continue;
        const stored = yield* (yield* ruleFile).readRules(path, project.show(path));
        rules.push(...stored.filter(({ effect }) => effect === "deny" || path === userFile || trust.trusted()));
      }

      return {
        choices: { mode: settings.agent.permission_mode, planning: flags.plan === true },
        rules: () => rules,
        remember: Effect.fnUntraced(function* (expressions) {
          rules.push(...(yield* parseAll("allow", expressions, project.show(localFile))));
          yield* trust.ownChange((yield* ruleFile).addRules(() => project.statePath(LOCAL_RULES), expressions));
        }),
        turn: Semaphore.makeUnsafe(1),
      };
    }),
  );
}

function parseAll(
  effect: RuleEffect,
  expressions: readonly string[],
  source: string,
): Effect.Effect<Rule[], UserError> {
  return Effect.forEach(expressions, (expression) => {
    const rule = parseRule(effect, expression, source);
    return typeof rule === "string"
      ? Effect.fail(new UserError({ message: `${source}: ${rule}` }))
      : Effect.succeed(rule);
  });
}
