import { awaitEnd, enforceRuleset, keepCapabilities, restoreSignals } from "./landlock-calls";
import { ROOT_CAPABILITIES } from "./policy";

/** As `handOverRules` orders them. */
const [RULESET, READY] = [3, 4];

/**
 * Puts this process under the Landlock rules that it was handed, and turns it into the program. Every command waits for
 * this, so it loads next to nothing. Its arguments come from `landlock.wrap`.
 */
export function confine([cwd = "", program = "", ...args]: readonly string[]): number {
  try {
    process.chdir(cwd);
    awaitEnd(READY);
    enforceRuleset(RULESET);
    keepCapabilities(Object.values(ROOT_CAPABILITIES));
    restoreSignals();
    process.execve?.(program, [program, ...args], process.env);
  } catch (error) {
    console.error(`landlock: ${String(error)}`);
  }
  return 1;
}
