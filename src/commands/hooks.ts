import { Effect } from "effect";
import type { Display } from "../domain/display";
import { oneLine } from "../domain/plain-text";
import { Hooks } from "../services/hooks/hooks";
import { type CommandResult, defineCommand, says } from "./command";

export const hooks = defineCommand({
  name: "hooks",
  summary: "Show the hooks and their recent runs",
  run: Effect.fnUntraced(function* (): Effect.fn.Return<CommandResult, never, Hooks> {
    const { hooks: loaded = [], recent = [] } = (yield* Hooks).runner ?? {};
    const data = { hooks: loaded.map(({ id, event, shown }) => ({ id, event, ...shown })), recent };
    if (loaded.length === 0) {
      return {
        ...says("No hooks. They go in ~/.bettercode/hooks.yaml, or a trusted project's .bettercode/hooks.yaml."),
        data,
      };
    }
    const rules = loaded.map(({ id, event, shown, once, background }) => {
      const manner = [once && "once", background && "in the background", shown.condition && `if ${shown.condition}`];
      const when = [event, ...manner.filter(Boolean)].join(", ");
      return [id, `${oneLine(when, 160)} → ${oneLine(shown.action, 120)}`] as const;
    });
    const rows = recent.map(({ time, hook, outcome, ms, detail }) => [
      new Date(time).toTimeString().slice(0, 8),
      hook,
      `${ms} ms`,
      oneLine(detail ? `${outcome}: ${detail}` : outcome, 120),
    ]);
    const runs: Display =
      rows.length > 0
        ? { kind: "table", columns: ["Time", "Hook", "Took", "Result"], rows }
        : { kind: "text", text: "None has run yet.", tone: "dim" };
    return { panel: { title: "Hooks", blocks: [{ kind: "fields", fields: rules }, runs] }, data };
  }),
});
