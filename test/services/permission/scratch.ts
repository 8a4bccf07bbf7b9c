import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Access } from "../../../src/domain/access";
import type { PermissionMode } from "../../../src/domain/flags";
import { judge, rulesOf } from "../../../src/services/permission/judge";
import { realAccess } from "../../../src/services/permission/real-access";
import { parseRule } from "../../../src/services/permission/rule";
import { accessesOf } from "../../../src/services/permission/shell/accesses-of";
import { placesAt } from "../../../src/services/project/project";

export interface Given {
  mode?: PermissionMode;
  allow?: string[];
  deny?: string[];
  unsandboxed?: boolean;
  powershell?: boolean;
  confirmWrites?: boolean;
}

/** The error code of each tool result, or `ran`. */
export const codes = (results: string[]) => results.map((text) => /^[A-Z_]+(?=:)/.exec(text)?.[0] ?? "ran");

/** A real project beside a home and a folder that is neither. Calls are judged, and nothing is run. */
export function scratch(files: Record<string, string> = {}) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "bettercode-rules-")));
  const [root, home] = [join(top, "project"), join(top, "home")];
  const all = { "a.txt": "a\n", "src/b.ts": "b\n", "../outside/c.txt": "OUTSIDE\n", "../home/.profile": "", ...files };
  for (const [name, text] of Object.entries(all)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  symlinkSync(join(top, "outside"), join(root, "assets"));
  const project = { ...placesAt(root), home };

  function verdict(tool: string, accesses: readonly Access[], given: Given = {}, args = {}) {
    const rules = (["allow", "deny"] as const).flatMap((effect) =>
      (given[effect] ?? []).map((expression) => {
        const rule = parseRule(effect, expression, "test");
        if (typeof rule === "string") throw new Error(rule);
        return rule;
      }),
    );
    const real = accesses.map((one) => realAccess(project, one));
    const { mode = "default", confirmWrites = true } = given;
    const policy = { mode, rules, project, roots: [root], readable: [], settingsFiles: [], confirmWrites };
    return judge({ tool, args, accesses: real }, { ...policy, isLinkedSecret: () => false });
  }
  const word = (found: ReturnType<typeof verdict>) =>
    "code" in found ? (found.code === "DANGEROUS_COMMAND" ? "never" : "refused") : found.length > 0 ? "asks" : "runs";
  const ofCommand = (text: string, given?: Given) => verdict("run_command", accessesOf(text, project, given), given);
  const offers = (found: ReturnType<typeof verdict>) => ("code" in found ? [] : rulesOf(found));

  return {
    top,
    root,
    home,
    call: (...args: Parameters<typeof verdict>) => word(verdict(...args)),
    callOffers: (...args: Parameters<typeof verdict>) => offers(verdict(...args)),
    command: (text: string, given?: Given) => word(ofCommand(text, given)),
    offers: (text: string, given?: Given) => offers(ofCommand(text, given)),
    remove: () => rmSync(top, { recursive: true }),
  };
}
