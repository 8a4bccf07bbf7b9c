import { isAbsolute, relative, resolve, sep } from "node:path";
import { isWithin } from "../../domain/access";
import { escapeGlob, hasWildcard, pathMatcher, unescapeGlob } from "../../domain/rule-glob";
import { realPath } from "../../host/paths";
import type { Rule } from "./rule";

export interface Anchors {
  readonly root: string;
  readonly home: string;
}

const CASE_BLIND = process.platform === "win32" || process.platform === "darwin";
const slashed = (path: string): string => path.replaceAll(sep, "/").normalize("NFC");

const compiled = new WeakMap<Rule, Map<string, (path: string) => boolean>>();

/**
 * Whether a rule covers a real path. A deny reaches further than an allow: to all that is in a folder that it matches,
 * to any letter case, and to where its folder leads if that is a link.
 */
export function matchesPath(rule: Rule, path: string, anchors: Anchors): boolean {
  if (rule.pattern === undefined) return rule.effect === "deny" || isWithin(anchors.root, path);
  const byRoot = compiled.getOrInsertComputed(rule, () => new Map());
  return byRoot.getOrInsertComputed(anchors.root, () => compile(rule.pattern ?? "", rule.effect === "deny", anchors))(
    path,
  );
}

function compile(pattern: string, deny: boolean, { root, home }: Anchors): (path: string) => boolean {
  const segments = pattern.split("/");
  const wild = segments.findIndex((segment) => hasWildcard(segment));
  const fixed = wild < 0 ? segments.length : wild;
  const folder = unescapeGlob(segments.slice(0, fixed).join("/")) || (pattern.startsWith("/") ? "/" : ".");
  const rest = segments.slice(fixed).join("/");
  const base = /^~(\/|$)/.test(folder) ? resolve(home, `.${folder.slice(1)}`) : resolve(root, folder);
  // A clone can turn an allowed folder into a link, so an allow follows only the links that the user spelled out.
  const followed = deny || isAbsolute(folder) || folder.startsWith("~");
  const bases = followed ? [base, realPath(base)] : [base];
  const tail = rest === "" ? "" : `/${rest.replace(/\/$/, "/**")}`;
  const globs = bases.map((start) => escapeGlob(slashed(start)).replace(/\/$/, tail ? "" : "/") + tail);
  if (deny && pattern.startsWith("**/")) globs.push(pattern);

  const fold = (text: string): string =>
    (deny || CASE_BLIND ? text.toLowerCase() : text).replaceAll("\u00a0", " ").normalize("NFC");
  const widened = globs.flatMap((glob) => {
    if (glob.endsWith("/**")) return [glob, glob.slice(0, -3)];
    return deny || pattern.endsWith("/") ? [glob, `${glob.replace(/\/$/, "")}/**`] : [glob];
  });
  const matchers = [...new Set(widened)].map((glob) => pathMatcher(fold(glob)));
  return (path) => {
    const text = fold(slashed(path));
    return matchers.some((matches) => matches(text));
  };
}

/** A path as a rule would spell it. */
export function patternOf(path: string, { root, home }: Anchors): string {
  const inside = slashed(relative(root, path)).replace(/^~/, "./~") || ".";
  const outside = slashed(isWithin(home, path) ? `~/${relative(home, path)}` : path);
  // A rule's own outer spaces are trimmed.
  return escapeGlob(isWithin(root, path) ? inside : outside).replace(/^\s|\s$/g, "[$&]");
}
