import { join } from "node:path";
import { PACKAGES, PEERS_FOLDER } from "./contenders/packages";

// No install script is needed: the adapters start each peer's binary where its platform package puts it.
for (const [name, spec] of Object.entries(PACKAGES)) {
  const folder = join(PEERS_FOLDER, name);
  console.log(`${spec} -> ${folder}`);
  await Bun.write(join(folder, "package.json"), '{ "private": true }\n');
  await Bun.$`npm install --ignore-scripts --save-exact --no-audit --no-fund --loglevel=error ${spec}`.cwd(folder);
}
