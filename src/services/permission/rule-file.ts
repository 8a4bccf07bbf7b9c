import { Effect, Schema } from "effect";
import { messageOf, UserError } from "../../domain/errors";
import { decodeDocument, readDocument, readText, refuseAt } from "../config/document";
import { writePrivate } from "../config/private-file";
import { parseRule, type Rule } from "./rule";

const RuleFile = Schema.Struct({
  version: Schema.optionalKey(Schema.Literal(1)),
  rules: Schema.optionalKey(
    Schema.Array(Schema.Struct({ effect: Schema.Literals(["allow", "deny"]), expression: Schema.NonEmptyString })),
  ),
});

/** One bad rule fails the whole: to go on without a denial would be worse. */
export const readRules = Effect.fnUntraced(function* (
  path: string,
  source: string,
): Effect.fn.Return<Rule[], UserError> {
  const document = yield* readDocument(path);
  if (!document) return [];
  const { rules = [] } = yield* decodeDocument(document, RuleFile);
  return yield* Effect.forEach(rules, ({ effect, expression }, index) => {
    const rule = parseRule(effect, expression, source);
    return typeof rule === "string" ? refuseAt(document, ["rules", index, "expression"], rule) : Effect.succeed(rule);
  });
});

/** Adds allow rules to the file as it is now, and keeps its comments. `place` gives its path, and may throw. */
export const addRules = Effect.fnUntraced(function* (
  place: () => string,
  expressions: readonly string[],
): Effect.fn.Return<void, UserError> {
  const { isSeq, parseDocument } = yield* Effect.promise(() => import("yaml"));
  const path = yield* Effect.try({ try: place, catch: (error) => new UserError({ message: messageOf(error) }) });
  const present = (yield* readRules(path, path)).map(({ expression }) => expression);
  const document = parseDocument((yield* readText(path)) ?? "");
  if (!document.has("version")) document.set("version", 1);
  if (!isSeq(document.get("rules"))) document.set("rules", document.createNode([]));
  for (const expression of expressions) {
    if (!present.includes(expression)) document.addIn(["rules"], document.createNode({ effect: "allow", expression }));
  }
  yield* writePrivate(path, document.toString({ lineWidth: 0 }));
});
