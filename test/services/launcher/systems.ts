import { afterAll, beforeAll } from "bun:test";
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";

/** Makes worlds beside /tmp, which is open to commands, and gives a PATH with bubblewrap and one without. */
export function useSystems() {
  const usual = process.env.TMPDIR;
  let scratch: string;
  beforeAll(() => {
    process.env.TMPDIR = scratch = mkdtempSync("/var/tmp/bettercode-sandbox-");
    chmodSync(scratch, 0o755);
    mkdirSync(join(scratch, "bin"));
    for (const name of readdirSync("/usr/bin"))
      if (name !== "bwrap") symlinkSync(`/usr/bin/${name}`, join(scratch, "bin", name));
  });
  afterAll(() => {
    if (usual) process.env.TMPDIR = usual;
    else delete process.env.TMPDIR;
    rmSync(scratch, { recursive: true });
  });
  return {
    inScratch: (name: string) => join(scratch, name),
    systems: [
      { name: "bubblewrap", path: () => "/usr/bin:/bin" },
      { name: "Landlock", path: () => join(scratch, "bin") },
    ],
  };
}
