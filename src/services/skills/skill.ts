import type { DefinitionFile } from "../definitions/discover";

/** What the model's list is made from. */
export interface SkillOutline {
  readonly name: string;
  readonly description: string;
  readonly forModel: boolean;
}

export interface Skill extends SkillOutline {
  readonly body: string;
  /** A `command` is one message, as those of `.claude/commands` are. It never becomes active. */
  readonly mode: "shared" | "isolated" | "command";
  readonly origin: DefinitionFile["origin"] | "built-in";
  readonly inProject: boolean;
  /** Its own folder, when it has one. */
  readonly folder?: string;
  /** When given, only these and its scripts may run. */
  readonly tools?: readonly string[];
  /** Rules that need no approval while it runs at the user's own word. */
  readonly allowed: readonly string[];
  readonly scripts: readonly SkillScript[];
  readonly history?: number;
  readonly model?: string;
  readonly argumentHint?: string;
  /** Names for its arguments, by position. */
  readonly argumentNames: readonly string[];
  readonly forUser: boolean;
}

/** A tool in a skill's `tools` folder. */
export interface SkillScript {
  readonly name: string;
  readonly description: string;
  readonly schema: Readonly<Record<string, unknown>>;
  readonly script: string;
  readonly effect: "read_only" | "side_effect";
  readonly timeout_ms?: number;
  readonly permission: {
    readonly risk: "read" | "write" | "execute";
    readonly targetKind: "path" | "command" | "glob" | "value" | "arguments";
    readonly targetArgument?: string;
    readonly defaultTarget?: string;
    readonly pathIntent?: "existing" | "write" | "glob";
  };
}

/** All that may run under a skill that lists its tools. */
export function toolsOf({ tools, scripts }: Skill): string[] | undefined {
  return tools && [...tools, ...scripts.map(({ name }) => name)];
}
