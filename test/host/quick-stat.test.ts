import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT } from "../../scripts/compile";

test.if(process.platform === "linux")("a look goes on alone when the system has no thread to spare", () => {
  // Root is exempt from the limit, so the script becomes another user once it has loaded.
  const script = `
    import { lstatSync } from "node:fs";
    import { beginLook } from ${JSON.stringify(join(ROOT, "src/host/quick-stat.ts"))};
    const { size, ctimeMs, mtimeMs, ino } = lstatSync("/etc/passwd");
    const entries = [size, size + 1].map((size) => ({ name: "passwd", size, ctimeMs, mtimeMs, ino }));
    Bun.spawnSync(["prlimit", "--pid=" + process.pid, "--nproc=1"]);
    if (process.getuid() === 0) process.setuid(65534);
    console.log(beginLook(new Map([[entries, "/etc"]]), true)(entries).join());`;
  const { stdout, stderr } = Bun.spawnSync([process.execPath, "-e", script]);
  expect(`${stdout}${stderr}`).toBe("1,0\n");
});
