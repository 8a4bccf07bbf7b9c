import { readdirSync, readFileSync } from "node:fs";
import type { World } from "../support";

/** The command lines of the live processes that were started in this world, whoever their parent is now. */
export function processesOf({ home }: World): string[] {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const isOurs = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(`HOME=${home}`);
      return isOurs ? [readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ")] : [];
    } catch {
      return [];
    }
  });
}

/** A killed agent's last command runs on to its end, and nothing signals that. */
export async function orphansEnded(world: World): Promise<void> {
  for (const deadline = Date.now() + 20_000; processesOf(world).length > 0; await Bun.sleep(5)) {
    if (Date.now() > deadline) throw new Error(`Still running:\n${processesOf(world).join("\n")}`);
  }
}
