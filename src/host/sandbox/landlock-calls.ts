import { dlopen, ptr } from "bun:ffi";

/** The same on every architecture. */
const [CREATE_RULESET, ADD_RULE, RESTRICT_SELF] = [444, 445, 446];
const [ASK_VERSION, PATH_BENEATH, PR_CAPBSET_DROP, PR_SET_NO_NEW_PRIVS] = [1, 1, 24, 38];
const [SIGPIPE, SIGXFSZ] = [13, 25];

const libc = dlopen("libc.so.6", {
  syscall: { args: ["i64", "i64", "i64", "i64", "i64"], returns: "i32" },
  prctl: { args: ["i32", "i64", "i64", "i64", "i64"], returns: "i32" },
  read: { args: ["i32", "ptr", "u64"], returns: "i32" },
  signal: { args: ["i32", "ptr"], returns: "ptr" },
}).symbols;

/** The version of Landlock that the kernel offers. Under 1, it has none. */
export function landlockVersion(): number {
  return libc.syscall(CREATE_RULESET, 0, 0, ASK_VERSION, 0);
}

/** A descriptor of rules that deny the given file and network rights, but where they are then allowed. */
export function createRuleset(fileRights: bigint, networkRights: bigint): number {
  return checked(libc.syscall(CREATE_RULESET, ptr(new BigUint64Array([fileRights, networkRights])), 16, 0, 0));
}

/** Allows the rights at and below an open path. A pipe or a socket is refused, and needs no rule. */
export function addRule(ruleset: number, descriptor: number, rights: bigint): void {
  libc.syscall(ADD_RULE, ruleset, PATH_BENEATH, ptr(new BigUint64Array([rights, BigInt(descriptor)])), 0);
}

/** Returns when a pipe that nobody writes to is closed. */
export function awaitEnd(pipe: number): void {
  checked(libc.read(pipe, new Uint8Array(1), 1));
}

/** Holds for this thread and whatever it turns into, for good. */
export function enforceRuleset(ruleset: number): void {
  checked(libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  checked(libc.syscall(RESTRICT_SELF, ruleset, 0, 0, 0));
}

/** With all of its capabilities, root could read our environment through /proc. Other users have none to drop. */
export function keepCapabilities(kept: readonly number[]): void {
  for (let capability = 0; capability < 64; capability++) {
    if (!kept.includes(capability)) libc.prctl(PR_CAPBSET_DROP, capability, 0, 0, 0);
  }
}

/** Bun ignores these, and a program that inherited that would not end when its pipe closes. */
export function restoreSignals(): void {
  for (const signal of [SIGPIPE, SIGXFSZ]) libc.signal(signal, null);
}

function checked(result: number): number {
  if (result < 0) throw new Error("the kernel refused the rules");
  return result;
}
