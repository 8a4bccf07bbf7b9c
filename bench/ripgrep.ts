import { readdirSync } from "node:fs";
import { join } from "node:path";

const packages = join(import.meta.dir, "../node_modules/@vscode");

/** The ripgrep that the executable embeds, to time by itself. */
export const RIPGREP = join(
  packages,
  readdirSync(packages).find((name) => name.startsWith("ripgrep-"))!,
  "bin/rg",
);
