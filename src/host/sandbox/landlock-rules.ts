import { closeSync, fstatSync, openSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../../domain/access";
import { O_PATH } from "../open-flags";
import { pipeEnds } from "../pipe";
import type { HandOver } from "../process";
import { listingOf } from "../quiet-reads";
import { addRule, createRuleset, landlockVersion } from "./landlock-calls";
import type { Policy } from "./policy";
import { sharedDevices } from "./shared-devices";

const [WRITE_FILE, READ_FILE, TRUNCATE] = [1n << 1n, 1n << 2n, 1n << 14n];
/** Removing, making and moving. */
const CHANGE_FOLDER = 0b11_1111_1111n << 4n;
const TCP = 0b11n;
const PLAIN_DEVICES = ["null", "zero", "full", "tty", "ptmx", "pts"].map((name) => `/dev/${name}`);

/**
 * A ruleset that denies everything, and a pipe. What the policy allows is added while the process that got them starts,
 * and the end of the pipe tells it so. If we die before that, it is only allowed less.
 */
export function handOverRules(policy: Policy): HandOver {
  const all = READ_FILE | WRITE_FILE | CHANGE_FOLDER | (landlockVersion() >= 3 ? TRUNCATE : 0n);
  using stack = new DisposableStack();
  const ruleset = stack.adopt(createRuleset(all, policy.network ? 0n : TCP), closeSync);
  const ends = pipeEnds();
  for (const end of ends) stack.adopt(end, closeSync);
  stack.defer(() => addRules(ruleset, policy, all));
  return Object.assign(stack.move(), { descriptors: [ruleset, ends[0]] });
}

function addRules(ruleset: number, { writable, hidden, shown }: Policy, all: bigint): void {
  function allow(path: string, rights: bigint): void {
    try {
      const descriptor = openSync(path, O_PATH);
      const unfit = rights & CHANGE_FOLDER && !fstatSync(descriptor).isDirectory();
      addRule(ruleset, descriptor, unfit ? rights & ~CHANGE_FOLDER : rights);
      closeSync(descriptor);
    } catch {
      // What cannot be opened stays denied.
    }
  }
  const secrets = hidden.map(({ path }) => path);
  for (const path of [...allBut("/", secrets), ...shown]) allow(path, READ_FILE);
  for (const path of [...writable, ...PLAIN_DEVICES, ...sharedDevices()]) allow(path, all);
}

/** Landlock can only allow, so a path is hidden by allowing all that lies beside the way to it. */
function allBut(path: string, hidden: readonly string[]): string[] {
  const below = hidden.filter((secret) => isWithin(path, secret));
  if (below.length === 0) return [path];
  if (below.includes(path)) return [];
  // A rule on a link would be one on its target.
  return listingOf(path).flatMap((entry) => (entry.isSymbolicLink() ? [] : allBut(join(path, entry.name), below)));
}
