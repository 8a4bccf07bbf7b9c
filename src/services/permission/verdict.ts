import type { PermissionMode } from "../../domain/flags";
import type { Project } from "../project/project";
import type { Rule } from "./rule";

/** All that a decision depends on. */
export interface Policy {
  readonly mode: PermissionMode;
  readonly rules: readonly Rule[];
  readonly project: Pick<Project["Service"], "root" | "home" | "show">;
  /** The project's root and, for an agent in a worktree, those of the agents above it. Deny rules hold in each. */
  readonly roots: readonly string[];
  /** Folders that are read like the project. */
  readonly readable: readonly string[];
  /** Our settings, as they are named. Any may be a link. */
  readonly settingsFiles: readonly string[];
  /** Whether a link with a secret file's name leads to this real path. */
  isLinkedSecret(path: string): boolean;
  readonly confirmWrites: boolean;
}

export interface Refusal {
  readonly code: "PERMISSION_DENIED" | "DANGEROUS_COMMAND";
  readonly message: string;
}

/** Something that no rule has allowed. */
export interface Need {
  readonly reason: string;
  /** `mode`: runs in `allow` mode. `guard`: asks there too. `user`: asks even in `strict` mode. */
  readonly level: "mode" | "guard" | "user";
  /** A rule that would allow it. */
  readonly rule?: string;
}

export type Finding = Refusal | Need;

export function deniedBy({ expression, source }: Rule, what: string): Refusal {
  const message = `${what} is denied by the rule ${expression} (${source}). Do not work around it.`;
  return { code: "PERMISSION_DENIED", message };
}
