import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/compile";

const FENCE = /^```(\w*)\n(.*?)^```$/gms;

export const PAGES = ["*.md", "docs/*.md", "bench/*.md"]
  .flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(ROOT)].sort())
  .map((found) => {
    const path = found.replaceAll("\\", "/");
    const text = readFileSync(join(ROOT, path), "utf8");
    const prose = text.replace(FENCE, "");
    return {
      path,
      prose,
      blocks: Array.from(text.matchAll(FENCE), ([, language, code]) => ({ path, language, code })),
      /** What stands in backticks. */
      spans: Array.from(prose.matchAll(/`([^`]+)`/g), ([, span]) => span.replaceAll("\n", " ")),
    };
  });

export const BLOCKS = PAGES.flatMap(({ blocks }) => blocks);
