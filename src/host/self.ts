/** Makes this executable run the module that follows, as Node would, in place of BetterCode. */
export const SCRIPT_ARGUMENT = "--run-script";
/** Makes it test one regular expression. */
export const REGEX_ARGUMENT = "--test-regex";
/** Makes it end the process trees that follow. */
export const END_ARGUMENT = "--end-process-trees";

export const IS_COMPILED = /^(\/\$bunfs|B:.~BUN)/.test(Bun.main);

/** The command line that starts this program again, compiled or from source. */
export function selfArgv(): string[] {
  return IS_COMPILED ? [process.execPath] : [process.execPath, Bun.main];
}

/** The process ends when the script has nothing left to do, so the caller must not exit. */
export async function runScript(path: string): Promise<void> {
  // A script that starts `process.execPath`, as `fork` does, means Node. This program would take the file for a task.
  process.execPath = Bun.which("node") ?? "node";
  process.argv = [process.execPath, path];
  // The machine-code build leaves these out unless something names them.
  await Promise.all([import("node:http2"), import("node:repl"), import("node:vm")]);
  Reflect.set(Bun, "main", path);
  await import(Bun.pathToFileURL(path).href);
}
