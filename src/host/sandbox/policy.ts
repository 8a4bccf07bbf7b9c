/** What a confined process may do. Paths are real, and exist. All else can be read and not written. */
export interface Policy {
  readonly writable: readonly string[];
  /** Inside a writable folder, and yet not to be changed. */
  readonly readOnly: readonly string[];
  /** Not to be read. */
  readonly hidden: readonly { readonly path: string; readonly folder: boolean }[];
  /** Inside a hidden folder, and yet to be read. */
  readonly shown: readonly string[];
  readonly network: boolean;
}

export type Rule = readonly [path: string, access: "write" | "read" | "hidden folder" | "hidden file"];

/** For a sandbox in which a later rule wins: outer paths first. */
export function rulesOf({ writable, readOnly, hidden, shown }: Policy): Rule[] {
  return [
    ...[...readOnly, ...shown].map((path): Rule => [path, "read"]),
    ...hidden.map(({ path, folder }): Rule => [path, folder ? "hidden folder" : "hidden file"]),
    ...writable.map((path): Rule => [path, "write"]),
  ].sort(([a], [b]) => a.length - b.length);
}

/** One way to confine a process. */
export interface Backend {
  readonly name: "bubblewrap" | "Landlock" | "Seatbelt";
  /** The start of what it prints when it cannot set itself up. */
  readonly complaint: string;
  /** What to start in place of `argv`. It enters `cwd` itself. */
  wrap(policy: Policy, cwd: string, argv: readonly string[]): string[];
  /** Where it falls short of this policy, for the user. */
  gaps(policy: Policy): string[];
}

/** As the first argument, makes our executable confine itself with Landlock and turn into another program. */
export const CONFINE_ARGUMENT = "--internal-confine";
