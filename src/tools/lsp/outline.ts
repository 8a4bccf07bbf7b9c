import { Effect } from "effect";
import type * as Lsp from "vscode-languageserver-protocol";
import type { Document } from "./documents";
import type { Server } from "./server";

/** A symbol that a file declares. */
export interface Declaration {
  readonly name: string;
  readonly kind: string;
  /** The names of the symbols that hold it, outermost first. */
  readonly within: readonly string[];
  readonly range: Lsp.Range;
  /** Where its name is, or at least where the search for that can start. */
  readonly nameFrom: Lsp.Position;
}

/** In the protocol's order, from 1. */
const KINDS = `file module namespace package class method property field constructor enum interface function variable
  constant string number boolean array object key null member struct event operator type`.split(/\s+/);
const HAS_LOCALS = new Set(["method", "function", "constructor", "variable", "constant"]);

/** In the file's order, without what is local to a function. */
export function declarationsIn({ connection }: Server, { uri }: Document) {
  type Symbols = readonly (Lsp.DocumentSymbol | Lsp.SymbolInformation)[];
  const flatten = (symbols: Symbols, within: readonly string[]): Declaration[] =>
    symbols.flatMap((symbol) => {
      const [name, kind] = [symbol.name, KINDS[symbol.kind - 1] ?? "symbol"];
      if ("location" in symbol) {
        const { range } = symbol.location;
        return [
          { name, kind, within: symbol.containerName ? [symbol.containerName] : [], range, nameFrom: range.start },
        ];
      }
      const inner = HAS_LOCALS.has(kind) ? [] : flatten(symbol.children ?? [], [...within, name]);
      return [{ name, kind, within, range: symbol.range, nameFrom: symbol.selectionRange.start }, ...inner];
    });
  const symbols = connection.request<Symbols | null>("textDocument/documentSymbol", { textDocument: { uri } });
  return Effect.map(symbols, (all) => flatten(all ?? [], []).sort((a, b) => a.range.start.line - b.range.start.line));
}

export function outlineText(declarations: readonly Declaration[]): string {
  const lines = declarations.map(({ name, kind, within, range: { start, end } }) => {
    const span = end.line > start.line ? `${start.line + 1}-${end.line + 1}` : start.line + 1;
    return `${" ".repeat(within.length)}${span} ${kind === "object" ? "" : `${kind} `}${name}`;
  });
  return lines.join("\n") || "No symbols.";
}

export const wordsOf = (name: string): string[] => name.match(/[\p{L}\p{N}_$]+/gu) ?? [];

/** `wanted` is a name's words, such as those of `Cart.total` or `Cart::total`. */
export function isNamed({ name, within }: Declaration, wanted: readonly string[]): boolean {
  // Some servers add the parameters, and to rust-analyzer an `impl` block is a symbol.
  const own = wordsOf(name.replace(/(?<=\w)[(<].*/, ""));
  const all = [...within.flatMap(wordsOf), ...own];
  return !/^impl\b/.test(name) && own.at(-1) === wanted.at(-1) && wanted.every((word) => all.includes(word));
}

/** The first place from `from` on where `word` stands alone. */
export function positionOf(text: string, word: string, from: Lsp.Position): Lsp.Position | undefined {
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_$])${RegExp.escape(word)}(?![\\p{L}\\p{N}_$])`, "gu");
  for (const [line, content] of text.split(/\r\n?|\n/).entries()) {
    pattern.lastIndex = line === from.line ? from.character : 0;
    const match = line >= from.line && pattern.exec(content);
    if (match) return { line, character: match.index };
  }
  return undefined;
}
