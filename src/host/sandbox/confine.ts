import { enforceRuleset, keepCapabilities, restoreSignals } from "./landlock-calls";
import { HANDED_OVER, ROOT_CAPABILITIES } from "./policy";

/**
 * Puts this process under the Landlock rules that it was handed, and turns it into the program. Every command waits for
 * this, so it loads next to nothing. Its arguments come from `landlock.wrap`.
 */
export function confine([cwd = "", program = "", ...args]: readonly string[]): number {
  try {
    process.chdir(cwd);
    enforceRuleset(HANDED_OVER);
    keepCapabilities(Object.values(ROOT_CAPABILITIES));
    restoreSignals();
    process.execve?.(program, [program, ...args], process.env);
  } catch (error) {
    console.error(`landlock: ${String(error)}`);
  }
  return 1;
}
