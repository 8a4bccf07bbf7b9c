import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { writeAtomically } from "./atomic-write";
import { IS_COMPILED } from "./self";

const folder = (): string => join(homedir(), ".bettercode", "runtime");

/**
 * A copy of an embedded program or library that the system can load. Bun would put it in the temporary folder, where a
 * sandboxed command can replace it, and would then run whatever is there outside the sandbox.
 */
export function unpacked(path: string): string {
  if (!IS_COMPILED) return path;
  // The bundler puts a hash of the content in the name.
  const copy = join(folder(), basename(path));
  if (existsSync(copy)) return copy;
  try {
    mkdirSync(folder(), { recursive: true, mode: 0o700 });
    writeAtomically(copy, readFileSync(path), 0o700);
    return copy;
  } catch {
    // Without a home to write to there is no session either, and that error is the one to show.
    return path;
  }
}

/** OpenTUI opens its library as it is imported. Commands must not inherit the variable that says where it is. */
export async function importingOpenTui<A>(load: () => Promise<A>): Promise<A> {
  const library = Bun.embeddedFiles.find((file): file is File =>
    /opentui.*\.(so|dylib|dll)$/.test((file as File).name),
  );
  const copy = library && unpacked(`${dirname(Bun.main)}/${library.name}`);
  if (!copy?.startsWith(folder()) || process.env.OPENTUI_LIB_PATH) return load();
  process.env.OPENTUI_LIB_PATH = copy;
  return load().finally(() => delete process.env.OPENTUI_LIB_PATH);
}
