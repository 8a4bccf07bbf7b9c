import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** Every path below a folder, with its mode and its bytes or target. */
export function listing(folder: string, skip = /^\.git$/, prefix = ""): Record<string, string> {
  const found: Record<string, string> = {};
  for (const name of readdirSync(folder).filter((one) => !skip.test(one))) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    const content = stats.isFile() ? readFileSync(path, "latin1") : stats.isSymbolicLink() ? readlinkSync(path) : "";
    found[prefix + name] = `${stats.mode.toString(8)} ${content}`;
    if (stats.isDirectory()) Object.assign(found, listing(path, skip, `${prefix}${name}/`));
  }
  return found;
}
