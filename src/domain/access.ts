import { sep } from "node:path";
import { commandPattern } from "./command-pattern";

/**
 * One thing that a call touches. Permission, Plan Mode, snapshots and the scheduler know a call by these alone. A tool
 * gives paths as the model wrote them; the pipeline makes them real and absolute.
 */
export type Access =
  | PathAccess
  | CommandAccess
  | { readonly kind: "network"; readonly host: string }
  /** Code that is not ours, such as an MCP tool. `target` is what rules match. `readOnly` never skips an approval. */
  | { readonly kind: "external"; readonly target: string; readonly readOnly: boolean };

export interface PathAccess {
  readonly kind: "read" | "write";
  /** A folder stands for everything in it. */
  readonly path: string;
  /** The absolute path as it was written, where a link makes that differ from the real one. */
  readonly link?: string;
  /** A read that shows names and sizes, but no content. */
  readonly names?: boolean;
  /** The command or redirection that names the path. Absent for a file tool. */
  readonly by?: CommandAccess;
  /** For a command that searches a folder: it shows no secret file unless its name matches one of these globs. */
  readonly among?: readonly string[];
  /** git shows what it tracks in the folder. */
  readonly tracked?: true;
}

/** One simple command. Unless it is `readOnly`, it may change anything. */
export interface CommandAccess {
  readonly kind: "command";
  /** Without redirections, needless quotes and harmless wrappers such as `timeout`. */
  readonly text: string;
  readonly readOnly: boolean;
  /** Other spellings that any rule may match. */
  readonly spellings?: readonly string[];
  /** What it comes down to, such as `git push` for `sudo /bin/git -C . push`. Only deny rules match these. */
  readonly cores?: readonly string[];
  /** When only its start is known before it runs: that start. */
  readonly knownStart?: string;
  /** It could not be understood, so no rule approves it. */
  readonly opaque?: boolean;
  /** The pattern that is worth remembering for it, if there is one. */
  readonly pattern?: string;
  /** Why it must never run. */
  readonly danger?: string;
  /** It only inspects the project, and so stays available in Plan Mode. */
  readonly inspects?: boolean;
  readonly unsandboxed?: boolean;
}

export const Access = {
  read: (path: string): Access => ({ kind: "read", path }),
  list: (path: string): Access => ({ kind: "read", path, names: true }),
  write: (path: string): Access => ({ kind: "write", path }),
  command: (text: string, readOnly = false): CommandAccess => ({
    kind: "command",
    text,
    readOnly,
    pattern: commandPattern(text.split(" ")),
  }),
  /** A command that runs project code only to inspect it, such as `cargo check`. */
  check: (text: string): CommandAccess => ({ ...Access.command(text), inspects: true }),
  network: (host: string): Access => ({ kind: "network", host }),
  external: (target: string, readOnly = false): Access => ({ kind: "external", target, readOnly }),
};

/** Arguments as rules see them: JSON with sorted keys. */
export function argumentsTarget(args: unknown): string {
  return JSON.stringify(args, (_key, value: unknown) =>
    value instanceof Object && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}

/** Whether it can change files that it does not name. */
export function isUnbounded(access: Access): boolean {
  return "readOnly" in access && !access.readOnly;
}

export function mayChangeFiles(access: Access): boolean {
  return access.kind === "write" || isUnbounded(access);
}

/** Whether the order of two calls can matter. */
export function conflicts(first: readonly Access[], second: readonly Access[]): boolean {
  return first.some((a) => second.some((b) => disturbs(a, b) || disturbs(b, a)));
}

function disturbs(a: Access, b: Access): boolean {
  if (isUnbounded(a)) return true;
  if (a.kind !== "write" || b.kind === "network") return false;
  if (!("path" in b)) return true;
  // A disk may be blind to case, and a needless wait costs little.
  const [first, second] = [a.path.toLowerCase(), b.path.toLowerCase()];
  return isWithin(first, second) || isWithin(second, first);
}

/** Whether `path` is `folder` or lies in it. Both are absolute and normal. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
