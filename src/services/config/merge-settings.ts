import type { Flags } from "../../domain/flags";
import { isMapping, valueAt } from "./document";
import type { Settings } from "./settings";
import { OFF, ON } from "./tidy";

/** Settings as they are written, with any key left out. */
export type Written = Readonly<Record<string, unknown>>;

/** A later file cannot lift these bans. */
const ADDING = new Set(["tools.disable", "subagents.denied_tools", "security.forbidden_write_patterns"]);

/** A project that is not trusted can only tighten these. */
const LIMITS = new Set([
  "agent.max_cost",
  "agent.max_consecutive_calls",
  "security.max_file_size",
  "subagents.fork_max_iterations",
  "tools.enabled",
]);

/** These run nothing, name no endpoint and widen nothing. Whatever is not listed in this file needs trust. */
const HARMLESS = new Set([
  ...ADDING,
  ...LIMITS,
  "version",
  "ui",
  "project",
  "context",
  "provider_stall_ms",
  "session",
  "agent.auto_check_after_write",
  "subagents.foreground_timeout_ms",
  "subagents.retained_tasks",
  "teams.integration.timeout_ms",
  "tools.minimal",
  "tools.declare",
  "tools.enable",
  "tools.search",
  "tools.cargo",
  "tools.diagnostics",
  "tools.web_search.timeout_secs",
]);

/** These are harmless with this one value, in any spelling that `tidy` takes. */
const STRICTEST = new Map([
  ["agent.permission_mode", /^strict$/i],
  ["agent.confirm_before_write", ON],
  ["memory.enabled", OFF],
  ["memory.extract", OFF],
  ["sandbox.enabled", ON],
  ["sandbox.network", OFF],
  ["tools.shell", OFF],
]);

/** Parts a project's file into what always counts and what is held back until it is trusted. */
export function splitByTrust(data: unknown, prefix = ""): { harmless: Written; held: Written } {
  const harmless: [string, unknown][] = [];
  const held: [string, unknown][] = [];
  for (const [key, value] of Object.entries(isMapping(data) ? data : {})) {
    const name = prefix + key;
    if (value === null) continue;
    if (HARMLESS.has(name) || STRICTEST.get(name)?.test(String(value).trim())) harmless.push([key, value]);
    else if (!isMapping(value)) held.push([key, value]);
    else {
      const inner = splitByTrust(value, `${name}.`);
      if (Object.keys(inner.harmless).length > 0) harmless.push([key, inner.harmless]);
      if (Object.keys(inner.held).length > 0) held.push([key, inner.held]);
    }
  }
  return { harmless: Object.fromEntries(harmless), held: Object.fromEntries(held) };
}

export interface SettingsLayer {
  /** Already checked. */
  readonly data: unknown;
  readonly trusted: boolean;
}

export function mergeSettings(layers: readonly SettingsLayer[]): unknown {
  return layers.reduce<unknown>((merged, { data, trusted }) => merge(merged, data, trusted, ""), {});
}

function merge(earlier: unknown, later: unknown, trusted: boolean, name: string): unknown {
  if (isMapping(earlier) && isMapping(later)) {
    const changed = Object.entries(later).map(([key, value]) => [
      key,
      merge(valueAt(earlier, [key]), value, trusted, name ? `${name}.${key}` : key),
    ]);
    return { ...earlier, ...Object.fromEntries(changed) };
  }
  const tightens = !trusted && LIMITS.has(name);
  if (Array.isArray(earlier) && Array.isArray(later)) {
    // Whole and by name, so that a key never follows a new address.
    if (name === "providers") return [...new Map([...earlier, ...later].map((it) => [it.name, it])).values()];
    if (ADDING.has(name)) return [...new Set([...earlier, ...later])];
    if (tightens) return later.filter((item) => earlier.includes(item));
  }
  return tightens && typeof earlier === "number" && typeof later === "number" ? Math.min(earlier, later) : later;
}

export function withFlags(settings: Settings, flags: Flags): Settings {
  const { agent, tools, sandbox, session } = settings;
  return {
    ...settings,
    agent: {
      ...agent,
      permission_mode: flags.permissionMode ?? agent.permission_mode,
      max_consecutive_calls: flags.maxSteps ?? agent.max_consecutive_calls,
      max_cost: flags.maxCost ?? agent.max_cost,
      verify: flags.verify ?? agent.verify,
    },
    tools: { ...tools, minimal: flags.minimal ?? tools.minimal, shell: tools.shell && !flags.noShell },
    sandbox: { ...sandbox, enabled: sandbox.enabled && !flags.noSandbox },
    session: { continue: flags.resume === undefined && (flags.continue ?? session.continue) },
  };
}
