import { Effect, type Schema, SchemaAST, SchemaIssue } from "effect";
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  parseAllDocuments,
  parseDocument,
  visit,
} from "yaml";
import { messageOf, UserError } from "../../domain/errors";

type Keys = readonly PropertyKey[];

/** What a web page or a Chinese keyboard puts in place of YAML's own marks. The parser would not name them. */
const LOOKALIKES = [
  [/^[^:]*:?[\u00a0\u3000]/, "The line has a no-break or full-width space. Type a plain one"],
  [/^[^:]*：/, "The line has a full-width colon. Type : and a space"],
] as const;

/** Messages never quote the file, since a line may hold a key. */
export function parseStrictly(
  path: string,
  text: string,
): Effect.Effect<{ path: string; text: string; data: unknown }, UserError> {
  const lineCounter = new LineCounter();
  const refuse = (offset: number, problem: string): Effect.Effect<never, UserError> =>
    Effect.fail(
      new UserError({
        message: `${path}:${lineCounter.linePos(offset).line}: ${problem}.`,
      }),
    );
  try {
    const documents = parseAllDocuments(text, {
      lineCounter,
      prettyErrors: false,
      // Its warnings would go straight to the terminal.
      logLevel: "error",
      merge: true,
      uniqueKeys: false,
    });
    const [error] = documents.flatMap((document) => document.errors);
    if (error) {
      const line = text.split("\n")[lineCounter.linePos(error.pos[0]).line - 1] ?? "";
      const cause = LOOKALIKES.find(([mark]) => mark.test(line))?.[1] ?? error.message.split(/: ["']|\.$/)[0];
      return refuse(error.pos[0], `Not valid YAML. ${cause}`);
    }
    const [first, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value !== null);
    if (second) return refuse(second.range[0], "A second YAML document starts here. Remove the --- line");
    const repeated = first && repeatedKey(first);
    if (repeated !== undefined) return refuse(repeated, "This key appears twice. Merge the two");
    // Copying through JSON refuses an alias that contains itself.
    return Effect.succeed({
      path,
      text,
      data: JSON.parse(JSON.stringify(first?.toJS() ?? {})),
    });
  } catch (error) {
    return refuse(0, `Not valid YAML. ${messageOf(error).replace(/\.$/, "")}`);
  }
}

/** Where a key is given again. The library's own check takes time in the square of a mapping's size. */
function repeatedKey(document: Document): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      const keys = items.map(({ key }) => key).filter(isScalar);
      offset ??= keys.find(({ value }) => seen.size === seen.add(value).size)?.range?.[0];
    },
  });
  return offset;
}

/** Bun's parser gives no position, but nearly all that is not JSON is not YAML either. */
export function jsonError(path: string, text: string, error: unknown): UserError {
  const [fault] = parseDocument(text.replace(/(^|\s)\/\/.*/g, ""), { schema: "json", uniqueKeys: false }).errors;
  const line = fault?.linePos ? `:${fault.linePos[0].line}` : "";
  const problem = messageOf(error).replace(/^JSONC Parse error: | but found .*/gs, "");
  return new UserError({
    message: `${path}${line}: Not valid JSON. ${problem}.`,
  });
}

export function errorAt(path: string, text: string, keys: Keys, problem: string): UserError {
  const lineCounter = new LineCounter();
  let node: unknown = parseDocument(text, { lineCounter, uniqueKeys: false }).contents;
  let offset = 0;
  for (const key of keys) {
    if (!isCollection(node)) break;
    const pair = isMap(node) ? node.items.find((it) => isScalar(it.key) && String(it.key.value) === key) : undefined;
    node = pair ? pair.value : node.get(key, true);
    const place = pair?.key ?? node;
    if (isNode(place) && place.range) offset = place.range[0];
  }
  const name = keys
    .map((key, i) => (typeof key === "number" ? `[${key}]` : `${i > 0 ? "." : ""}${String(key)}`))
    .join("");
  return new UserError({
    message: `${path}:${lineCounter.linePos(offset).line}: ${name && `${name}: `}${problem}`,
  });
}

/** The first fault in plain words. Of a union's members, the one that came furthest is taken to be meant. */
export function explain(issue: SchemaIssue.Issue, schema: Schema.Top): { keys: Keys; problem: string } {
  return follow(issue, [], schema.ast);
}

function follow(issue: SchemaIssue.Issue, keys: Keys, ast: SchemaAST.AST | undefined): { keys: Keys; problem: string } {
  switch (issue._tag) {
    case "Pointer": {
      const field =
        ast?._tag === "Objects" ? ast.propertySignatures.find((it) => it.name === issue.path[0]) : undefined;
      return follow(issue.issue, [...keys, ...issue.path], issue.issue._tag === "UnexpectedKey" ? ast : field?.type);
    }
    case "Encoding":
      return follow(issue.issue, keys, ast);
    case "Composite":
      return follow(issue.issues[0], keys, issue.ast);
    case "AnyOf": {
      const faults = issue.issues.map((inner) => follow(inner, keys, undefined));
      const furthest = faults.toSorted((a, b) => b.keys.length - a.keys.length)[0];
      return furthest ?? { keys, problem: `Expected ${accepted(issue.ast)}.` };
    }
    case "UnexpectedKey": {
      const known = ast?._tag === "Objects" ? ast.propertySignatures.map((it) => String(it.name)) : [];
      return {
        keys,
        problem: `Unknown key. Accepted here: ${known.join(", ")}.`,
      };
    }
    case "MissingKey":
      return {
        keys,
        problem: ast ? `Missing. Add ${accepted(ast)}.` : "Missing. Add it.",
      };
    case "InvalidType":
      return {
        keys,
        problem: `Expected ${accepted(issue.ast)}.${issue.ast._tag === "String" ? " Put it in quotes." : ""}`,
      };
    default: {
      const problem = SchemaIssue.makeFormatterDefault()(issue).replace(
        "a value with a length of at least 1",
        "a value",
      );
      return { keys, problem: problem.replace(/\.?$/, ".") };
    }
  }
}

function accepted(ast: SchemaAST.AST): string {
  switch (ast._tag) {
    case "Literal":
      return String(ast.literal);
    case "Union": {
      const kinds = [...new Set(ast.types.filter((it) => !SchemaAST.isUndefined(it)).map(accepted))];
      return kinds.length > 1 ? `one of: ${kinds.join(", ")}` : kinds.join("");
    }
    case "Objects": {
      const tag = ast.propertySignatures.find((it) => it.type._tag === "Literal" && !SchemaAST.isOptional(it.type));
      return tag ? `{${String(tag.name)}: ${accepted(tag.type)}}` : "a mapping of keys to values";
    }
    case "Arrays":
      return "a list";
    case "String":
      return "text";
    case "Number":
      return "a number";
    case "Boolean":
      return "true or false";
    default:
      return "a value";
  }
}
