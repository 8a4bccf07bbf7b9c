import type { HLJSApi, LanguageFn } from "highlight.js";
import { inert } from "../../../domain/plain-text";
import { DIM, type Line, PLAIN, type Span, span, type Style } from "./line";

/** `require` keeps drawing synchronous, and a grammar still costs nothing until a block needs it. */
const GRAMMARS: Readonly<Record<string, () => LanguageFn>> = {
  "bash sh shell zsh console": () => require("highlight.js/lib/languages/bash"),
  "c h": () => require("highlight.js/lib/languages/c"),
  "cpp c++ cc cxx hpp hh": () => require("highlight.js/lib/languages/cpp"),
  "csharp cs c#": () => require("highlight.js/lib/languages/csharp"),
  css: () => require("highlight.js/lib/languages/css"),
  "diff patch": () => require("highlight.js/lib/languages/diff"),
  "dockerfile docker": () => require("highlight.js/lib/languages/dockerfile"),
  "go golang": () => require("highlight.js/lib/languages/go"),
  "ini toml": () => require("highlight.js/lib/languages/ini"),
  java: () => require("highlight.js/lib/languages/java"),
  "javascript js jsx mjs cjs": () => require("highlight.js/lib/languages/javascript"),
  "json jsonc jsonl": () => require("highlight.js/lib/languages/json"),
  "kotlin kt kts": () => require("highlight.js/lib/languages/kotlin"),
  "python py pyi": () => require("highlight.js/lib/languages/python"),
  "ruby rb": () => require("highlight.js/lib/languages/ruby"),
  "rust rs": () => require("highlight.js/lib/languages/rust"),
  sql: () => require("highlight.js/lib/languages/sql"),
  "typescript ts tsx mts cts": () => require("highlight.js/lib/languages/typescript"),
  "xml html svg vue": () => require("highlight.js/lib/languages/xml"),
  "yaml yml": () => require("highlight.js/lib/languages/yaml"),
};

const SCOPES: readonly (readonly [RegExp, Style])[] = [
  [/^(comment|quote|meta)/, DIM],
  [/^(keyword|doctag|selector|name)/, { color: "keyword" }],
  [/^(string|regexp|char)/, { color: "string" }],
  [/^(number|literal|symbol|variable|bullet)/, { color: "number" }],
  [/^(type|built_in|title class)/, { color: "type" }],
  [/^(title|attr|section)/, { color: "name" }],
  [/^addition/, { color: "good" }],
  [/^deletion/, { color: "error" }],
  [/^subst/, PLAIN],
];

const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'" };

/** Grammars are regular expressions, some of them quadratic in a line's length. Larger code is drawn without colour. */
const MAX_CHARACTERS = 50_000;
const MAX_LINE = 1000;

/** Code in colour. `language` is a name or a file extension. */
export function highlighted(code: string, language = ""): Line {
  const wanted = language.toLowerCase();
  const [names, grammar] = Object.entries(GRAMMARS).find(([known]) => known.split(" ").includes(wanted)) ?? [];
  const isLarge = code.length > MAX_CHARACTERS || code.split("\n").some((line) => line.length > MAX_LINE);
  if (!names || !grammar || isLarge) return [span(code)];

  const engine: HLJSApi = require("highlight.js/lib/core");
  const [name = ""] = names.split(" ");
  if (!engine.getLanguage(name)) engine.registerLanguage(name, grammar());
  return spansOf(engine.highlight(inert(code), { language: name }).value);
}

function spansOf(html: string): Span[] {
  const spans: Span[] = [];
  const styles: Style[] = [];
  for (const [, scope, text] of html.matchAll(/<span class="(?:hljs-)?([^"]*)">|<\/span>|([^<]+)/g)) {
    const current = styles.at(-1) ?? PLAIN;
    if (text) spans.push(span(text.replace(/&([^;]+);/g, unescaped), current));
    else if (scope === undefined) styles.pop();
    else styles.push(SCOPES.find(([pattern]) => pattern.test(scope))?.[1] ?? current);
  }
  return spans;
}

function unescaped(entity: string, name: string): string {
  return ENTITIES[name] ?? entity;
}
