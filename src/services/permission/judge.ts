import { type Access, argumentsTarget } from "../../domain/access";
import { escapeGlob } from "../../domain/rule-glob";
import type { Call } from "../../domain/tool";
import { judgeCommand } from "./judge-command";
import { judgePath } from "./judge-path";
import { matchesText, namesTool } from "./rule";
import { deniedBy, type Finding, type Need, type Policy, type Refusal } from "./verdict";

type Judged = Pick<Call, "tool" | "args" | "accesses">;

/** Their patterns are about paths or commands, and never about the text of an argument. */
const JUDGED_BY_ACCESS = /^((read|write|edit)_file|run_command)$/;
const MAX_LISTED = 5;

/** Hard denials, rules and mode: why a call is refused, or what the user must approve. With no needs, it runs. */
export function judge(call: Judged, policy: Policy): Refusal | Need[] {
  const findings = [
    ...call.accesses.flatMap((access) => judgeAccess(access, call.tool, policy)),
    ...byName(call, policy),
  ];
  const refusals = findings.filter((finding) => "code" in finding);
  const refusal = refusals.find(({ code }) => code === "DANGEROUS_COMMAND") ?? refusals[0];
  if (refusal) return refusal;

  const needs = findings.filter((finding) => "level" in finding);
  if (policy.mode === "allow") return needs.filter(({ level }) => level !== "mode");
  const refused = policy.mode === "strict" ? needs.filter(({ level }) => level !== "user") : [];
  if (refused.length === 0) return needs;
  return { code: "PERMISSION_DENIED", message: `Refused in strict mode. ${explain(refused)}` };
}

function judgeAccess(access: Access, tool: string, policy: Policy): Finding[] {
  switch (access.kind) {
    case "read":
    case "write":
      return judgePath(access, tool, policy);
    case "command":
      return judgeCommand(access, tool, policy);
    case "network": {
      const host = access.host.toLowerCase().replace(/\.$/, "");
      const need = { level: "mode", reason: `Connects to ${host}`, rule: `${tool}(${escapeGlob(host)})` } as const;
      const rules = policy.rules.map((rule) => ({ ...rule, pattern: rule.pattern?.toLowerCase() }));
      return judgeTarget(host, need, tool, { ...policy, rules });
    }
    default:
      return judgeTarget(access.target, { level: "mode", reason: `Calls ${tool}`, rule: tool }, tool, policy);
  }
}

function judgeTarget(target: string, need: Need, tool: string, { rules }: Policy): Finding[] {
  const matching = rules.filter((rule) => namesTool(rule, tool) && matchesText(rule, target));
  const denial = matching.find(({ effect }) => effect === "deny");
  if (denial) return [deniedBy(denial, "This call")];
  return matching.length > 0 ? [] : [need];
}

/** A deny rule also holds for a call that touches nothing. Its pattern may match one argument, or all of them. */
function byName({ tool, args }: Judged, { rules }: Policy): Finding[] {
  const texts = (): string[] =>
    JUDGED_BY_ACCESS.test(tool)
      ? []
      : [argumentsTarget(args), ...Object.values(args).filter((value) => typeof value === "string")];
  const denial = rules.find(
    (rule) =>
      rule.effect === "deny" &&
      namesTool(rule, tool) &&
      (rule.pattern === undefined || texts().some((text) => matchesText(rule, text))),
  );
  return denial ? [deniedBy(denial, "This call")] : [];
}

export function reasonsOf(needs: readonly Need[]): string[] {
  const all = [...new Set(needs.map(({ reason }) => reason))];
  const distinct = all.filter((reason) => !all.includes(`${reason} outside the sandbox`));
  const more = distinct.length - MAX_LISTED;
  return more > 1 ? [...distinct.slice(0, MAX_LISTED), `And ${more} more`] : distinct;
}

/** The rules that would let the call run next time. None if some part of it can only be approved by hand. */
export function rulesOf(needs: readonly Need[]): string[] {
  const rules = new Set(needs.map(({ rule }) => rule));
  return rules.has(undefined) ? [] : ([...rules] as string[]);
}

/** What stands in the way, and the flags that would clear it. */
export function explain(needs: readonly Need[]): string {
  const flags = rulesOf(needs).map((rule) => `--allow '${rule.replaceAll("'", "'\\''")}'`);
  const ways = [flags.join(" "), needs.every(({ level }) => level === "mode") ? "--permission-mode allow" : ""];
  const way = ways.filter(Boolean).join(" or ");
  const next = way ? `The user can allow it with ${way}.` : "The user must approve it on a terminal.";
  return `${reasonsOf(needs).join(". ")}. ${next}`;
}
