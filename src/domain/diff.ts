import type { Display } from "./display";

export type Diff = Extract<Display, { readonly kind: "diff" }>;

declare module "bun" {
  /** Part of the pinned Bun, and missing from its type package. */
  const diff: { createPatch(before: string, after: string): string };
}

/** What changed from one text to the other, for a person to look at. */
export function diffOf(path: string, before: string, after: string): Diff {
  const patch = Bun.diff.createPatch(before, after).replaceAll("\r\n", "\n");
  const count = (sign: string): number => patch.split(`\n${sign}`).length - 1;
  return { kind: "diff", path, patch, added: count("+"), removed: count("-") };
}
