/** Makes a pattern that matches this text alone. */
export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[\]]/g, "\\$&");
}

export function unescapeGlob(pattern: string): string {
  return pattern.replace(/\\(.)/gs, "$1");
}

export function hasWildcard(pattern: string): boolean {
  return /[*?[]/.test(pattern.replace(/\\./gs, ""));
}

/** The text that every match starts with. */
export function literalStart(pattern: string): string {
  return unescapeGlob(/^(?:\\.|[^\\*?[])*/s.exec(pattern)?.[0] ?? "");
}

/** Bun would read a leading `!` as negation, and `!(a)` or `*(a)` as a group. Commands and names hold them as text. */
export function plainGlob(pattern: string): Bun.Glob {
  return new Bun.Glob(escapeBare(pattern, /\\.|[()]|^!/gs));
}

function escapeBare(pattern: string, escapesAndCharacters: RegExp): string {
  return pattern.replace(escapesAndCharacters, (part) => (part.length > 1 ? part : `\\${part}`));
}

/** `*` stops at a slash, and `**` does not. Braces are ordinary characters. */
export function pathMatcher(pattern: string): (path: string) => boolean {
  const glob = plainGlob(escapeBare(pattern, /\\.|[{}]/gs));
  return (path) => glob.match(path);
}

/** `*` crosses everything, and a final ` *` may also match nothing: `cargo test *` covers `cargo test`. */
export function textMatcher(pattern: string): (text: string) => boolean {
  const hideSlashes = (text: string): string => text.replaceAll("/", "\0");
  const whole = pathMatcher(hideSlashes(pattern));
  const bare = pattern.endsWith(" *") ? pathMatcher(hideSlashes(pattern.slice(0, -2))) : undefined;
  return (text) => whole(hideSlashes(text)) || (bare?.(hideSlashes(text)) ?? false);
}
