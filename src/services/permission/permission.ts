import { join } from "node:path";
import { Context, Effect, Layer } from "effect";
import { type Access, mayChangeFiles } from "../../domain/access";
import { ToolError } from "../../domain/errors";
import { PERMISSION_MODES, type PermissionMode } from "../../domain/flags";
import type { Call } from "../../domain/tool";
import { Config } from "../config/config";
import { allSettingsPaths } from "../config/settings-files";
import { Events } from "../frontend/events";
import { Prompter } from "../frontend/prompter";
import { Lifecycle } from "../lifecycle/lifecycle";
import { Project } from "../project/project";
import { Secrets } from "../secrets/secrets";
import { Session } from "../session/session";
import { authorize, type Concern } from "./authorize";
import { isRevealed } from "./path-policy";
import { parseRule, type Rule } from "./rule";
import { Rulebook } from "./rulebook";
import type { Policy } from "./verdict";

export type { Concern };

/** Why a tool may not run now, or nothing. */
export type Restriction = (tool: string) => string | undefined;

interface Rights {
  mode(): PermissionMode;
  setMode(mode: PermissionMode): void;
  planning(): boolean;
  setPlanning(on: boolean): void;
  /**
   * Narrows what may run, for a skill or a role. It replaces the restriction under that key. Sub-agents that start
   * while it holds are bound by it too, unless it is this agent's `own`.
   */
  restrict(key: string, restriction: Restriction | undefined, options?: { readonly own: boolean }): void;
  /** Adds allow rules, such as a skill's, in place of those under that key. Returns what is wrong with any of them. */
  preapprove(key: string, expressions: readonly string[] | undefined): string[];
  /** Lets the files in a real folder be read like the project's. */
  allowReading(folder: string): void;
  /** Plan Mode and restrictions, which come before hooks. */
  screen(call: Call): Effect.Effect<void, ToolError>;
  /**
   * Hard denials, rules and mode, then the user. A call that needs approval where nobody can be asked fails with
   * `PERMISSION_UNAVAILABLE`, and the message names the flag or rule that would allow it.
   */
  authorize(call: Call, concerns: readonly Concern[]): Effect.Effect<void, ToolError>;
  /** Whether a search that was allowed may show what is in the file at this real path. */
  mayReveal(path: string): boolean;
  /** Every rule in force. */
  rules(): readonly Rule[];
  /** What a sub-agent starts from. */
  readonly inheritance: {
    policy(): Policy;
    restrictions(): readonly Restriction[];
    /** Adds allow rules until the session ends. */
    grant(expressions: readonly string[]): void;
  };
}

export interface ChildOptions {
  /** It holds only as far as it is stricter than the parent's. */
  readonly mode?: PermissionMode;
  readonly prompts: boolean;
}

type Needs = Rulebook | Project | Config | Prompter | Events | Session | Lifecycle;

/** Decides what one agent may do. */
export class Permission extends Context.Service<Permission, Rights>()("bettercode/services/permission/Permission") {
  static readonly layer: Layer.Layer<Permission, never, Needs> = Layer.effect(
    Permission,
    Effect.suspend(() => make(undefined, { prompts: true })),
  );

  /** A sub-agent's: its parent's grants, mode and Plan Mode as they are at each call, and never more. */
  static childLayer(parent: Rights, options: ChildOptions): Layer.Layer<Permission, never, Needs> {
    return Layer.effect(Permission, make(parent, options));
  }
}

const PLAN_ON =
  "Plan Mode is on: investigate, then answer with a plan. Writes, and commands that are not read-only, are refused until the user leaves it.";
const PLAN_OFF = "Plan Mode is off: you may change files again.";

const make = Effect.fnUntraced(function* (
  parent: Rights | undefined,
  options: ChildOptions,
): Effect.fn.Return<Rights, never, Needs> {
  const rulebook = yield* Rulebook;
  const project = yield* Project;
  const { settings, files } = yield* Config;
  const session = yield* Session;
  const prompter = options.prompts ? yield* Prompter : Prompter.nobody;
  const events = yield* Events;
  const { isLinkedSecret } = yield* Secrets;
  const settingsFiles = allSettingsPaths(project, files);

  const choices = parent ? { mode: options.mode ?? "allow", planning: false } : rulebook.choices;
  const mode = (): PermissionMode =>
    PERMISSION_MODES.find((one) => one === choices.mode || one === parent?.mode()) ?? "strict";
  const planning = (): boolean => choices.planning || parent?.planning() === true;
  const inherited = parent?.inheritance.restrictions() ?? [];
  const restrictions = new Map<string, { readonly restriction: Restriction; readonly own: boolean }>();
  const approved = new Map<string, readonly Rule[]>();
  const readable = new Set([join(project.userFolder, "memory")]);

  function policy(): Policy {
    const above = parent?.inheritance.policy();
    return {
      mode: mode(),
      rules: [...(above?.rules ?? rulebook.rules()), ...[...approved.values()].flat()],
      project,
      roots: [project.root, ...(above?.roots ?? [])],
      readable: [...readable, ...(above ? [above.project.root, ...above.readable] : [])],
      settingsFiles,
      isLinkedSecret,
      confirmWrites: settings.agent.confirm_before_write,
    };
  }

  function preapprove(key: string, expressions: readonly string[] = []): string[] {
    const parsed = expressions.map((expression) => parseRule("allow", expression, key));
    approved.set(
      key,
      parsed.filter((rule) => typeof rule !== "string"),
    );
    return parsed.filter((rule) => typeof rule === "string");
  }

  const granted: string[] = [];
  const grant =
    parent?.inheritance.grant ??
    ((expressions: readonly string[]): void => {
      granted.push(...expressions);
      preapprove("this session", granted);
    });

  yield* (yield* Lifecycle).join({
    beforeRequest() {
      if (planning()) return session.state("plan", PLAN_ON);
      return session.transcript().standing.has("plan") ? session.state("plan", PLAN_OFF) : Effect.void;
    },
  });

  return {
    mode,
    setMode: (next) => void (choices.mode = next),
    planning,
    setPlanning: (on) => void (choices.planning = on),
    restrict(key, restriction, { own } = { own: false }) {
      if (restriction) restrictions.set(key, { restriction, own });
      else restrictions.delete(key);
    },
    preapprove,
    allowReading: (folder) => void readable.add(folder),
    screen: (call) =>
      Effect.suspend(() => {
        const all = [...inherited, ...[...restrictions.values()].map(({ restriction }) => restriction)];
        const message =
          planning() && call.accesses.some(breaksPlanMode)
            ? "Plan Mode allows only reads and provably read-only commands. Answer with a plan; the user leaves it with /do."
            : all.map((restriction) => restriction(call.tool)).find(Boolean);
        return message ? Effect.fail(new ToolError({ code: "TOOL_UNAVAILABLE", message })) : Effect.void;
      }),
    authorize: (call, concerns) => authorize(call, concerns, { policy, grant, rulebook, prompter, events }),
    mayReveal: (path) => isRevealed(path, policy()),
    rules: () => policy().rules,
    inheritance: {
      policy,
      restrictions: () => [
        ...inherited,
        ...[...restrictions.values()].flatMap((one) => (one.own ? [] : one.restriction)),
      ],
      grant,
    },
  };
});

function breaksPlanMode(access: Access): boolean {
  return mayChangeFiles(access) && !(access.kind === "command" && access.inspects);
}
