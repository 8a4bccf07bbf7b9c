import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { compile, ROOT } from "../compile";
import { thirdPartyLicences } from "./licences";
import { executableName, runtimeOf, type Target, TARGETS } from "./targets";

const OUTPUT = join(ROOT, "dist", "release");
const STAGING = join(ROOT, "dist", "staging", "release");

async function archive(target: Target): Promise<string> {
  const folder = join(STAGING, target);
  mkdirSync(folder, { recursive: true });
  const inputs = await compile(join(folder, executableName(target)), { target, runtime: runtimeOf(target) });
  writeFileSync(join(folder, "THIRD-PARTY-LICENSES.txt"), thirdPartyLicences(ROOT, inputs));
  copyFileSync(join(ROOT, "LICENSE"), join(folder, "LICENSE"));
  const name = `bettercode-${target}.tar.gz`;
  await Bun.$`tar -czf ${join(OUTPUT, name)} ${executableName(target)} LICENSE THIRD-PARTY-LICENSES.txt`.cwd(folder);
  return `${Bun.SHA256.hash(readFileSync(join(OUTPUT, name)), "hex")}  ${name}\n`;
}

function chosenTargets(): readonly Target[] {
  const { positionals } = parseArgs({ allowPositionals: true });
  const unknown = positionals.find((name) => !TARGETS.some((target) => target === name));
  if (unknown === undefined)
    return TARGETS.filter((target) => positionals.length === 0 || positionals.includes(target));
  console.error(`"${unknown}" is not one of: ${TARGETS.join(", ")}`);
  process.exit(2);
}

const targets = chosenTargets();
await Bun.$`${process.execPath} install --frozen-lockfile ${["--os=*", "--cpu=*", "--libc=*"]}`.cwd(ROOT);
for (const folder of [OUTPUT, STAGING]) rmSync(folder, { recursive: true, force: true });
mkdirSync(OUTPUT, { recursive: true });

let checksums = "";
for (const target of targets) {
  console.log(`Building ${target}`);
  checksums += await archive(target);
}
writeFileSync(join(OUTPUT, "SHA256SUMS"), checksums);
for (const installer of ["install.sh", "install.ps1"]) {
  const text = readFileSync(join(ROOT, "scripts", installer), "utf8");
  const address = process.env.BETTERCODE_RELEASE_URL ?? "";
  writeFileSync(
    join(OUTPUT, installer),
    text.replace(/(?<=built_?for ?= ?)''/i, () => `'${address}'`),
  );
}
rmSync(STAGING, { recursive: true });
console.log(`The release is in ${OUTPUT}`);
