import { expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BINARY } from "../support";
import { KILLS, TIMEOUT_MS } from "./size";

const OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"];
const canMount = Bun.which("unshare") !== null && Bun.spawnSync([...OWN_MOUNTS, "true"]).success;

test.skipIf(!canMount).each(["full", "read-only"])(
  "on a %s disk nothing is half written, the session resumes, and undo restores all or says that it cannot",
  async (scenario) => {
    const TMPDIR = mkdtempSync(join(tmpdir(), "bettercode-disk-"));
    const child = Bun.spawn([...OWN_MOUNTS, process.execPath, join(import.meta.dir, "disks.ts"), scenario], {
      env: { ...process.env, TMPDIR, BETTERCODE_BINARY: BINARY },
      stderr: "inherit",
    });
    const said = await child.stdout.text();
    await child.exited;
    rmSync(TMPDIR, { recursive: true });
    expect(said).toBe(`${KILLS} rounds passed\n`);
  },
  TIMEOUT_MS,
);
