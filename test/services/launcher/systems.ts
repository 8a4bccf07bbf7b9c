import { afterAll, beforeAll } from "bun:test";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { BINARY, type World } from "../../support";

const USERS = process.getuid?.() === 0 ? ["root", "nobody"] : ["this user"];
const NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];

/** Makes worlds beside /tmp, which is open to commands, and runs in them with and without bubblewrap, as each user. */
export function useSystems() {
  const usual = process.env.TMPDIR;
  let scratch: string;
  beforeAll(() => {
    process.env.TMPDIR = scratch = mkdtempSync("/var/tmp/bettercode-sandbox-");
    chmodSync(scratch, 0o755);
    // Another user may not be able to reach the checkout.
    copyFileSync(BINARY, join(scratch, "bettercode"));
    mkdirSync(join(scratch, "bin"));
    for (const name of readdirSync("/usr/bin"))
      if (name !== "bwrap") symlinkSync(`/usr/bin/${name}`, join(scratch, "bin", name));
  });
  afterAll(() => {
    if (usual) process.env.TMPDIR = usual;
    else delete process.env.TMPDIR;
    rmSync(scratch, { recursive: true });
  });

  const runAs =
    (user: string) =>
    async (world: World, task: string | string[] = "Go", cwd = world.project) => {
      if (user === "nobody") Bun.spawnSync(["chown", "-R", "65534:65534", world.root]);
      world.server.allowNewConversation();
      const command = [
        join(scratch, "bettercode"),
        "--permission-mode",
        "allow",
        "--allow",
        "run_command",
        task,
      ].flat();
      const child = Bun.spawn([...(user === "nobody" ? NOBODY : []), ...command], {
        cwd,
        env: world.env,
        stderr: "pipe",
      });
      const [stdout, stderr] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
      return { stdout, stderr };
    };
  return [
    { name: "bubblewrap", path: () => "/usr/bin:/bin" },
    { name: "Landlock", path: () => join(scratch, "bin") },
  ].flatMap((system) => USERS.map((user) => ({ ...system, user, run: runAs(user) })));
}
