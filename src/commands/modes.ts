import { Effect } from "effect";
import type { Display } from "../domain/display";
import { UserError } from "../domain/errors";
import { PERMISSION_MODES, type PermissionMode } from "../domain/flags";
import { Prompter } from "../services/frontend/prompter";
import { Permission } from "../services/permission/permission";
import { type CommandResult, defineCommand, says } from "./command";

const setPlanning = (on: boolean): Effect.Effect<CommandResult, never, Permission> =>
  Permission.useSync((permission) => {
    permission.setPlanning(on);
    return says(on ? "Plan Mode is on: nothing is changed until /do." : "Plan Mode is off.");
  });

export const plan = defineCommand({
  name: "plan",
  aliases: ["p"],
  usage: "[on|off]",
  summary: "Enter Plan Mode, where the agent only reads",
  run: Effect.fnUntraced(function* (args) {
    if (!/^(on|off|)$/i.test(args)) return yield* new UserError({ message: "/plan takes on or off." });
    return yield* setPlanning(args.toLowerCase() !== "off");
  }),
});

export const act = defineCommand({
  name: "do",
  aliases: ["d"],
  summary: "Leave Plan Mode",
  run: () => setPlanning(false),
});

const MEANINGS: Record<PermissionMode, string> = {
  strict: "reads run; all else is refused unless a rule allows it",
  default: "reads run; writes, commands and the network ask first",
  allow: "all runs, but secrets and files outside the project ask first",
};

export const permissionMode = defineCommand({
  name: "permission",
  aliases: ["permissions", "perm"],
  usage: "[strict|default|allow]",
  summary: "Show the rules, or change what happens when none matches",
  run: Effect.fnUntraced(function* (args) {
    const permission = yield* Permission;
    const modes = [...new Set([permission.mode(), ...PERMISSION_MODES])];
    const options = modes.map((mode) => ({ value: mode, label: mode, detail: MEANINGS[mode] }));
    const rows = permission.rules().map(({ effect, expression, source }) => [effect, expression, source]);
    const table: Display = { kind: "table", columns: ["Effect", "Rule", "From"], rows };
    const blocks = args || rows.length === 0 ? [] : [table];
    const wanted = args.toLowerCase() || (yield* (yield* Prompter).choose({ title: "Permission mode", options }));
    const mode = wanted ? modes.find((one) => one === wanted) : permission.mode();
    if (!mode) return yield* new UserError({ message: `"${args}" is no mode. Use ${PERMISSION_MODES.join(", ")}.` });
    permission.setMode(mode);
    const text = `Permission mode ${mode}: ${MEANINGS[mode]}.`;
    return {
      panel: { title: "", blocks: [{ kind: "text", text }, ...blocks] },
      data: { mode },
    } satisfies CommandResult;
  }),
});
