import { Schema } from "effect";
import { Access } from "../../domain/access";
import { FILTERS } from "../../domain/diagnostics";
import { lazy } from "../../domain/lazy";
import { defineTool } from "../../domain/tool";

const text = Schema.optionalKey(Schema.String);
const Symbols = Schema.Struct({
  action: Schema.Literals(["definition", "references", "hover", "outline"]),
  name: text,
  path: text,
  line: Schema.optionalKey(Schema.Int),
});
export type SymbolArguments = typeof Symbols.Type;

/** The wait for a server has its own limit. This one leaves the user time to answer the question of trust. */
const timeoutMs = (): number => 3_600_000;

export const LSP_TOOLS = [
  defineTool({
    name: "get_diagnostics",
    description: `Language server errors and warnings of a file or folder. filter: ${FILTERS}.`,
    parameters: Schema.Struct({ path: text, filter: text }),
    timeoutMs,
    touches: ({ path }) => [Access.read(path ?? ".")],
    run: lazy(async () => (await import("./get-diagnostics")).getDiagnostics),
  }),
  defineTool({
    name: "symbols",
    description:
      "Look up a name (total, Cart.total); path and line narrow it. outline lists the symbols of the file at path.",
    parameters: Symbols,
    timeoutMs,
    touches: ({ path }) => [Access.read(path ?? ".")],
    run: lazy(async () => (await import("./symbols")).lookUpSymbol),
  }),
];
