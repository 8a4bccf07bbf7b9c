import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/compile";
import { TARGETS } from "../../scripts/release/targets";
import { startWorld, type World } from "../support";
import { PipedProcess } from "../support/process";

/** A release whose programs are scripts that print their target and version. */
function serveRelease(world: World, version: string, { corrupt = false, starts = true } = {}) {
  const files = new Map<string, Uint8Array | string>();
  for (const target of TARGETS) {
    const program = `#!/bin/sh\necho ${target} ${version}\nexit ${starts ? 0 : 1}\n`;
    const content = { bettercode: program, "bettercode.exe": program, LICENSE: "ours", "THIRD-PARTY-LICENSES.txt": "" };
    world.write(content);
    const { stdout } = Bun.spawnSync(["tar", "-czf", "-", ...Object.keys(content)], { cwd: world.project });
    files.set(`bettercode-${target}.tar.gz`, stdout);
  }
  const sums = [...files].map(([name, bytes]) => `${Bun.SHA256.hash(corrupt ? "" : bytes, "hex")}  ${name}\n`);
  files.set("SHA256SUMS", sums.join(""));
  return Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ url }) => new Response(files.get(new URL(url).pathname.slice(1))),
  });
}

const INSTALLERS = [
  { program: "bettercode", command: ["sh", join(ROOT, "scripts/install.sh")] },
  { program: "bettercode.exe", command: ["pwsh", "-NoProfile", "-File", join(ROOT, "scripts/install.ps1")] },
].filter(({ command }) => process.platform !== "win32" && Bun.which(command[0]!));

async function install(world: World, command: string[], release: Bun.Server<undefined>) {
  using _ = release;
  const env = {
    ...world.env,
    BETTERCODE_RELEASE_URL: release.url.href,
    BETTERCODE_INSTALL_DIR: join(world.home, "my bin"),
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    DOTNET_ROOT: process.env.DOTNET_ROOT,
  };
  return await new PipedProcess({ command, cwd: world.project, env }).exited;
}

describe.concurrent.each(INSTALLERS)("installing $program", ({ program, command }) => {
  test("upgrades in place, and keeps the old program when the new one is bad", async () => {
    await using world = await startWorld();
    const installed = () => world.read(`../home/my bin/${program}`);
    expect(await install(world, command, serveRelease(world, "1.0.0"))).toMatchObject({ exitCode: 0 });
    expect(await install(world, command, serveRelease(world, "2.0.0"))).toMatchObject({ exitCode: 0 });
    expect(installed()).toContain("2.0.0");

    const corrupt = await install(world, command, serveRelease(world, "3.0.0", { corrupt: true }));
    expect(corrupt).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("checksum") });
    const broken = await install(world, command, serveRelease(world, "3.0.0", { starts: false }));
    expect(broken).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("does not start") });
    expect(installed()).toContain("2.0.0");
    expect(readdirSync(join(world.home, "my bin")).filter((name) => !/LICENSE/.test(name))).toEqual([program]);
  });
});

test.concurrent.skipIf(process.platform === "win32").each([
  ["Linux", "x86_64", "GNU libc", "0", "Installed linux-x64 1"],
  ["Linux", "aarch64", "musl libc", "0", "Installed linux-arm64-musl 1"],
  ["Darwin", "x86_64", "", "0", "Installed darwin-x64 1"],
  ["Darwin", "x86_64", "", "1", "Installed darwin-arm64 1"],
  ["Linux", "riscv64", "GNU libc", "0", "no build for riscv64"],
])("install.sh on %s %s %s, Apple silicon %s: %s", async (system, cpu, libc, appleSilicon, expected) => {
  const homeFiles = {
    "fake/uname": `#!/bin/sh\nif [ "$1" = -s ]; then echo ${system}; else echo ${cpu}; fi`,
    "fake/ldd": `#!/bin/sh\necho ${libc} >&2; exit 1`,
    "fake/sysctl": `#!/bin/sh\necho ${appleSilicon}`,
  };
  await using world = await startWorld({ homeFiles });
  world.env.PATH = `${world.home}/fake:${world.env.PATH}`;
  const { stdout, stderr } = await install(world, INSTALLERS[0]!.command, serveRelease(world, "1"));
  expect(stdout + stderr).toContain(expected);
});
