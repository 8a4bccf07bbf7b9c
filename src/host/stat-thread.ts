// The helper thread of quick-stat.ts, and an entry point of the build.
import { Sheet } from "./stat-sheet";

export type Order = readonly [look: number, sheets: readonly SharedArrayBuffer[]];

declare const self: Worker;

self.addEventListener("message", ({ data }) => {
  const [look, sheets] = data as Order;
  for (const memory of sheets.toReversed()) if (!new Sheet(memory).prepare(look)) break;
  // Left to itself, the collector lets some 10 MB of spent orders pile up.
  Bun.gc(true);
});
