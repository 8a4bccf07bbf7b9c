/** Prism's own types would bring the browser's in with them. */
export type Tokens = string | Token | readonly Tokens[];
export interface Token {
  readonly type: string;
  readonly alias?: string | readonly string[];
  readonly content: Tokens;
}
interface Prism {
  readonly languages: Readonly<Record<string, object>>;
  tokenize(code: string, grammar: object): Tokens;
}

/**
 * Prism's name, the other names, and how to load it. `require` keeps drawing synchronous, and a grammar still costs
 * nothing until a block needs it. Each adds itself to a global, after those that it extends.
 */
const GRAMMARS: Readonly<Record<string, () => unknown>> = {
  "bash sh shell zsh console": () => require("prismjs/components/prism-bash"),
  "c h": () => [load("clike"), require("prismjs/components/prism-c")],
  clike: () => require("prismjs/components/prism-clike"),
  "cpp c++ cc cxx hpp hh": () => [load("c"), require("prismjs/components/prism-cpp")],
  "csharp cs c#": () => [load("clike"), require("prismjs/components/prism-csharp")],
  css: () => require("prismjs/components/prism-css"),
  "diff patch": () => require("prismjs/components/prism-diff"),
  "docker dockerfile": () => require("prismjs/components/prism-docker"),
  "go golang": () => [load("clike"), require("prismjs/components/prism-go")],
  ini: () => require("prismjs/components/prism-ini"),
  java: () => [load("clike"), require("prismjs/components/prism-java")],
  "javascript js jsx mjs cjs": () => [load("clike"), require("prismjs/components/prism-javascript")],
  "json jsonc jsonl": () => require("prismjs/components/prism-json"),
  "kotlin kt kts": () => [load("clike"), require("prismjs/components/prism-kotlin")],
  "markup xml html svg vue": () => require("prismjs/components/prism-markup"),
  "python py pyi": () => require("prismjs/components/prism-python"),
  "ruby rb": () => [load("clike"), require("prismjs/components/prism-ruby")],
  "rust rs": () => require("prismjs/components/prism-rust"),
  sql: () => require("prismjs/components/prism-sql"),
  toml: () => require("prismjs/components/prism-toml"),
  "typescript ts tsx mts cts": () => [load("javascript"), require("prismjs/components/prism-typescript")],
  "yaml yml": () => require("prismjs/components/prism-yaml"),
};

const BY_NAME = new Map(
  Object.entries(GRAMMARS).flatMap(([key, register]) => {
    const names = key.split(" ");
    return names.map((name) => [name, { id: names[0] ?? name, register }] as const);
  }),
);

function load(name: string): void {
  BY_NAME.get(name)?.register();
}

/** What cuts code in a language into tokens, if we have its grammar. */
export function grammarOf(language: string): ((code: string) => Tokens) | undefined {
  const known = BY_NAME.get(language);
  if (!known) return undefined;
  const prism: Prism = require("prismjs/components/prism-core");
  known.register();
  return (code) => prism.tokenize(code, prism.languages[known.id] ?? {});
}
