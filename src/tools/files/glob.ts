import { plainGlob } from "../../domain/rule-glob";

/**
 * Parts a glob into the folder that it names outright and the rest. As in `.gitignore`, a glob with no slash matches
 * at any depth.
 */
export function splitGlob(glob: string): { readonly folder: string; readonly rest: string } {
  const parts = (process.platform === "win32" ? glob.replaceAll("\\", "/") : glob).replace(/\/$/, "/**").split("/");
  if (parts.length === 1) return { folder: ".", rest: `**/${glob}` };
  const wild = parts.findIndex((part, index) => /[*?[{\\]/.test(part) || index === parts.length - 1);
  return { folder: wild === 0 ? "." : parts.slice(0, wild).join("/") || "/", rest: parts.slice(wild).join("/") };
}

/** Tests relative paths. Brackets also match themselves, as in the route `app/[id]/page.tsx`. */
export function globMatcher(glob: string): (path: string) => boolean {
  const globs = [...new Set([glob, glob.replace(/(?<!\\)[[\]]/g, "\\$&")])].map(plainGlob);
  return (path) => globs.some((one) => one.match(path));
}

/** Lets ripgrep pass over most files that the glob cannot match. Its own `--glob` would overrule ignore files. */
export function prefilter(glob: string): string[] {
  const name = glob.slice(glob.lastIndexOf("/") + 1);
  const isPlain = /^[^{}[\]:\\!]*(\{[^{}[\]:\\]+\}[^{}[\]:\\]*)?$/.test(name) && !/\*\*|[{,][,}]|^\*?$/.test(name);
  return isPlain ? [`--type-add=wanted:${name}`, "--type=wanted"] : [];
}
