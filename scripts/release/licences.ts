import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const NOTICE = /^(licen[cs]e|notice|copying|patents|authors|ffmpeg-source)/i;
const RULE = "=".repeat(80);

/** The notices of the runtime, and of every package from which a file went into the executable. */
export function thirdPartyLicences(checkout: string, inputs: readonly string[]): string {
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const runtime = readFileSync(join(checkout, "node_modules/bun-types/docs/project/license.mdx"), "utf8");
  const packages = [...folders].sort().map((folder) => packageNotices(join(checkout, folder)));
  return [section(`Bun ${Bun.version}`, runtime), ...packages].join("\n");
}

function packageNotices(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), "utf8");
  const { name, version, license } = JSON.parse(read("package.json")) as Record<string, string>;
  const notices = readdirSync(folder).filter((file) => NOTICE.test(file));
  if (notices.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be shipped.`);
  const text = notices.sort().map((file) => `--- ${file}\n\n${read(file)}`);
  return section(`${name} ${version} (${license ?? "see below"})`, text.join("\n"));
}

function section(title: string, text: string): string {
  return `${RULE}\n${title}\n${RULE}\n\n${text}\n`;
}
