import { looksSecret } from "../../domain/secret-names";

export type Variable = readonly [name: string, value: string];

const MIN_LENGTH = 16;
const PATH = /^(~|\.{0,2})\/(?=.*[._-])[\w./-]*$|^[a-z]:\\/i;
const NO_SECRET = /^(-----|\$[{(])/;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;

/** The texts to hide, of one variable. */
export function secretsIn([name, value]: Variable): string[] {
  // Line by line, since a key of many lines is shown with numbers between them, or with `\n` spelled out.
  const parts = looksSecret(name) ? value.split(/\r?\n|\\n/) : (URL_PASSWORD.exec(value)?.slice(1) ?? []);
  return parts
    .map((part) => part.trim())
    .filter((part) => part.length >= MIN_LENGTH && !PATH.test(part) && !NO_SECRET.test(part));
}

const ASSIGNMENT =
  /^[^\w\n\r]*(?:export[ \t]+)?(\w[\w.-]*)[ \t]*=[ \t]*(?="((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`|(.*))/gm;

/**
 * Every value that a `.env` file shows. A dotenv parser gives only those in force, and so misses one that is commented
 * out or set twice, and the end of one that holds a `#`.
 */
export function variablesIn(text: string): Variable[] {
  // Without its zero bytes, the UTF-16 that PowerShell writes is ASCII.
  return [...text.replaceAll("\0", "").matchAll(ASSIGNMENT)].flatMap(
    ([, name = "", double, single, back, bare = ""]) => {
      const quoted = double ?? single ?? back;
      const values = quoted === undefined ? [/\s#/, "#"].map((comment) => bare.split(comment)[0] ?? "") : [quoted];
      return [...new Set(values)].map((value): Variable => [name, value]);
    },
  );
}
