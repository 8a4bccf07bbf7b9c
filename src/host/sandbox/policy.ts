import type { HandOver, Launch } from "../process";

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

/** What root keeps, to build in a folder that another user owns. None can undo a mount or look into another process. */
export const ROOT_CAPABILITIES = {
  CHOWN: 0,
  DAC_OVERRIDE: 1,
  FOWNER: 3,
  FSETID: 4,
  KILL: 5,
  SETGID: 6,
  SETUID: 7,
  NET_BIND_SERVICE: 10,
};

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
  /** Opens what the wrapper needs. */
  handOver?(policy: Policy): HandOver;
  /** Where it falls short of this policy, for the user. */
  gaps(policy: Policy): string[];
}

/** It starts outside the project, so that nothing of the project's is loaded before the rules hold. */
export function wrapped<L extends Pick<Launch, "argv" | "cwd">>(backend: Backend, policy: Policy, launch: L): L {
  const argv = backend.wrap(policy, launch.cwd, launch.argv);
  return { ...launch, cwd: "/", argv, handOver: backend.handOver?.bind(backend, policy) };
}

/** As the first argument, makes our executable confine itself with Landlock and turn into another program. */
export const CONFINE_ARGUMENT = "--internal-confine";
