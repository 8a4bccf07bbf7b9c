import { closeSync, fstatSync, openSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../../domain/access";
import { listingOf } from "../quiet-reads";
import { ROOT_CAPABILITIES, sharedDevices } from "./allowances";
import { createRuleset, keepCapabilities, landlockVersion, restoreSignals } from "./landlock-calls";
import type { Policy } from "./policy";

const O_PATH = 0o10000000;
const [WRITE_FILE, READ_FILE, TRUNCATE] = [1n << 1n, 1n << 2n, 1n << 14n];
/** Removing, making and moving. */
const CHANGE_FOLDER = 0b11_1111_1111n << 4n;
const TCP = 0b11n;
const PLAIN_DEVICES = ["null", "zero", "full", "tty", "ptmx", "pts"].map((name) => `/dev/${name}`);

/** Puts this process under Landlock, and turns it into the program. Its arguments come from `landlock.wrap`. */
export function confine([policy = "", cwd = "", program = "", ...args]: readonly string[]): number {
  try {
    process.chdir(cwd);
    restrict(JSON.parse(policy) as Policy);
    keepCapabilities(Object.values(ROOT_CAPABILITIES));
    restoreSignals();
    process.execve?.(program, [program, ...args], process.env);
  } catch (error) {
    console.error(`landlock: ${String(error)}`);
  }
  return 1;
}

function restrict({ writable, hidden, shown, network }: Policy): void {
  const fileWrites = WRITE_FILE | (landlockVersion() >= 3 ? TRUNCATE : 0n);
  const ruleset = createRuleset(READ_FILE | fileWrites | CHANGE_FOLDER, network ? 0n : TCP);
  function allow(path: string, rights: bigint): void {
    try {
      const descriptor = openSync(path, O_PATH);
      ruleset.allow(descriptor, fstatSync(descriptor).isDirectory() ? rights : rights & ~CHANGE_FOLDER);
      closeSync(descriptor);
    } catch {
      // What cannot be opened stays denied.
    }
  }
  const secrets = hidden.map(({ path }) => path);
  for (const path of [...allBut("/", secrets), ...shown]) allow(path, READ_FILE);
  for (const path of [...writable, ...PLAIN_DEVICES, ...sharedDevices()])
    allow(path, READ_FILE | fileWrites | CHANGE_FOLDER);
  ruleset.enforce();
}

/** Landlock can only allow, so a path is hidden by allowing all that lies beside the way to it. */
function allBut(path: string, hidden: readonly string[]): string[] {
  const below = hidden.filter((secret) => isWithin(path, secret));
  if (below.length === 0) return [path];
  if (below.includes(path)) return [];
  // A rule on a link would be one on its target.
  return listingOf(path).flatMap((entry) => (entry.isSymbolicLink() ? [] : allBut(join(path, entry.name), below)));
}
