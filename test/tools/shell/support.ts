import { readFileSync } from "node:fs";
import { call, type Reply, startWorld, type WorldOptions } from "../../support";

export const sh = (command: string, rest: object = {}) => call("run_command", { command, ...rest });
export const job = (args: object) => call("use_tool", { name: "job", arguments: args });

/** A world whose model makes these calls, one a step, and is then done. Nothing is asked. */
export function worldThatRuns(steps: (string | Reply)[], options: WorldOptions = {}) {
  const script = [...steps.map((step) => (typeof step === "string" ? sh(step) : step)), "Done."];
  return startWorld({ script, ...options, args: ["--permission-mode", "allow", ...(options.args ?? [])] });
}

export async function resultsOf(steps: (string | Reply)[], options: WorldOptions = {}): Promise<string[]> {
  await using world = await worldThatRuns(steps, options);
  await world.run("Go");
  return world.results;
}

/** A killed orphan stays a zombie until init gets to it. */
export function isRunning(pid: string | number): boolean {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${Number(pid)}/stat`, "utf8"));
  } catch {
    return false;
  }
}
