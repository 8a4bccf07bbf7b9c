import { Effect, Schema } from "effect";
import { messageOf, type UserError } from "../../domain/errors";
import { parseJson } from "../../domain/json";
import { expandVariables } from "../../domain/variables";
import { decodeDocument, type KeyPath, readDocument, refuseAt } from "../config/document";
import { Scalar, Text } from "../config/setting-types";
import { combine, compileTest, type Condition, type Test } from "./condition";
import type { Action, Hook, HttpAction } from "./hook";
import { fieldProblem, FIELDS, type HookEventName } from "./hook-event";
import { fieldsIn, mapTexts } from "./template";

const optional = Schema.optionalKey;
const Tests = Schema.NonEmptyArray(
  Schema.Struct({
    field: Text,
    match: Schema.Literals(["exact", "glob", "regex"]),
    value: Scalar,
    negate: optional(Schema.Boolean),
  }),
);
const Http = Schema.Struct({
  type: Schema.Literal("http"),
  url: Text,
  method: optional(Text),
  headers: optional(Schema.Record(Schema.String, Scalar)),
  body: optional(Schema.Unknown),
});
const Rule = Schema.Struct({
  event: Schema.Literals(Object.keys(FIELDS) as HookEventName[]),
  if: optional(Schema.Struct({ all: optional(Tests), any: optional(Tests) })),
  action: Schema.Union([
    Schema.Struct({ type: Schema.Literal("command"), command: Text }),
    Schema.Struct({ type: Schema.Literal("prompt"), prompt: Text }),
    Schema.Struct({ type: Schema.Literal("agent"), prompt: Text, role: optional(Text) }),
    Http,
  ]),
  once: optional(Schema.Boolean),
  background: optional(Schema.Boolean),
  timeout_ms: optional(Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 300_000 }))),
  on_error: optional(Schema.Literals(["ask", "continue"])),
});
type Rule = typeof Rule.Type;
const HooksFile = Schema.Struct({ version: optional(Schema.Literal(1)), hooks: optional(Schema.Array(Rule)) });

const DEFAULT_TIMEOUT_MS = 30_000;
const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

/** A fault that the schema cannot see. `keys` lead to it from the rule. */
class Fault extends Error {
  constructor(
    readonly keys: KeyPath,
    problem: string,
  ) {
    super(problem);
  }
}

export interface HooksFile {
  readonly path: string;
  readonly shown: string;
  readonly inProject: boolean;
}

/** Any fault fails the whole file, so that no guard is ever left out in silence. */
export const loadHooks = Effect.fnUntraced(function* (file: HooksFile): Effect.fn.Return<Hook[], UserError> {
  const document = yield* readDocument(file.path);
  if (!document) return [];
  const { hooks: rules = [] } = yield* decodeDocument(document, HooksFile);
  return yield* Effect.forEach(rules, (rule, index) =>
    Effect.suspend(() => {
      try {
        return Effect.succeed(compile(rule, `${file.shown}#${index + 1}`, file.inProject));
      } catch (error) {
        return error instanceof Fault
          ? refuseAt(document, ["hooks", index, ...error.keys], error.message)
          : Effect.die(error);
      }
    }),
  );
});

function compile(rule: Rule, id: string, inProject: boolean): Hook {
  checkRestrictions(rule);
  const { event, action } = rule;
  const tests = rule.if?.all ?? rule.if?.any ?? [];
  const what = action.type === "http" ? action.url : action.type === "command" ? action.command : action.prompt;
  return {
    id,
    event,
    matches: compileCondition(rule),
    action: compileAction(rule),
    shown: { condition: tests.map(showTest).join(rule.if?.any ? " or " : " and "), action: `${action.type}: ${what}` },
    inProject,
    once: rule.once ?? false,
    background: rule.background ?? false,
    timeoutMs: rule.timeout_ms ?? DEFAULT_TIMEOUT_MS,
    asksOnError: rule.on_error !== "continue",
  };
}

function showTest({ field, match, value, negate }: Test): string {
  return `${field} ${negate ? "!" : ""}${match === "exact" ? "=" : "~"} ${value}`;
}

function checkRestrictions({ event, action: { type }, once, background, timeout_ms, on_error }: Rule): void {
  const guards = event === "pre_tool_use";
  if (guards && once) throw new Fault(["once"], "A pre_tool_use hook sees every call. Remove this key.");
  if (guards && background)
    throw new Fault(["background"], "A call waits for its pre_tool_use hooks. Remove this key.");
  if (guards && type === "agent") {
    throw new Fault(["action", "type"], "pre_tool_use cannot start an agent. Use command, http or prompt.");
  }
  if (!guards && on_error) throw new Fault(["on_error"], "Only a pre_tool_use hook takes this key. Remove it.");
  if (type === "prompt" && background) throw new Fault(["background"], "A prompt takes no time. Remove this key.");
  if (type === "prompt" && event === "system_stop") {
    throw new Fault(["action", "type"], "No request follows system_stop. Use command, http or agent.");
  }
  if ((type === "prompt" || type === "agent") && timeout_ms) {
    throw new Fault(["timeout_ms"], "Only command and http actions have a time limit. Remove this key.");
  }
}

function checkField(event: HookEventName, field: string, keys: KeyPath): void {
  const problem = fieldProblem(event, field);
  if (problem) throw new Fault(keys, `${problem}.`);
}

function compileCondition({ event, if: condition }: Rule): Condition {
  if (!condition) return () => Effect.succeed(true);
  if (!condition.all === !condition.any) throw new Fault(["if"], "Give exactly one of all and any.");
  const kind = condition.all ? "all" : "any";
  const tests = (condition[kind] ?? []).map((test, index) => {
    checkField(event, test.field, ["if", kind, index, "field"]);
    try {
      return compileTest(test);
    } catch (error) {
      throw new Fault(["if", kind, index, "value"], `${messageOf(error)}.`);
    }
  });
  return combine(kind, tests);
}

function compileAction({ event, action }: Rule): Action {
  if (action.type === "command") return action;
  for (const [key, template] of Object.entries(action)) {
    for (const field of fieldsIn(template)) checkField(event, field, ["action", key]);
  }
  return action.type === "http" ? compileHttp(action) : action;
}

function compileHttp(action: typeof Http.Type): HttpAction {
  const url = expand(action.url, "url");
  if (!/^https?:\/\/[^/\\?#{]+([/?#]|$)/i.test(url) || !URL.canParse(url)) {
    throw new Fault(["action", "url"], "Expected an http or https address, with no {{field}} in its host.");
  }
  const method = action.method?.toUpperCase() ?? "POST";
  if (!METHODS.includes(method)) throw new Fault(["action", "method"], `Expected one of: ${METHODS.join(", ")}.`);
  if (action.body !== undefined && (method === "GET" || method === "HEAD")) {
    throw new Fault(["action", "body"], `${method} sends no body. Remove it, or use POST.`);
  }
  const headers = Object.entries(action.headers ?? {}).map(([name, value]) => {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /^(host|content-length)$/i.test(name)) {
      throw new Fault(["action", "headers", name], "A hook cannot send this header. Remove it.");
    }
    return [name.toLowerCase(), expand(String(value), "headers", name)];
  });
  const body = mapTexts(structured(action.body), (text) => expand(text, "body"));
  return { type: "http", url, method, headers: Object.fromEntries(headers), body };
}

function expand(template: string, ...keys: string[]): string {
  const { text, missing } = expandVariables(template);
  if (missing[0]) throw new Fault(["action", ...keys], `The variable ${missing[0]} is not set. Set it, or remove it.`);
  return text;
}

/** A body written as JSON text is filled in as a structure, so that a quote in an event cannot break out of it. */
function structured(body: unknown): unknown {
  return (typeof body === "string" ? parseJson(body) : undefined) ?? body;
}
