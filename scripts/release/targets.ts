import { join } from "node:path";
import { HOST, ROOT } from "../compile";

export const TARGETS = [
  "linux-x64",
  "linux-arm64",
  "linux-x64-musl",
  "linux-arm64-musl",
  "darwin-x64",
  "darwin-arm64",
  "windows-x64",
] as const;
export type Target = (typeof TARGETS)[number];

export const executableName = (target: Target): string => `bettercode${suffix(target)}`;

const suffix = (target: Target): string => (target.startsWith("windows") ? ".exe" : "");

/** The runtime comes from a package that the lock file pins, not from a download at build time. */
export function runtimeOf(target: Target): string | undefined {
  const runtime = join(ROOT, `node_modules/@oven/bun-${target.replace("arm64", "aarch64")}/bin/bun${suffix(target)}`);
  // Bun's install script moves this machine's runtime out of its package. For that one, Bun copies itself.
  return target === HOST ? undefined : runtime;
}
