import type { Environment } from "./process";

interface WindowsLaunch {
  readonly cmd: string[];
  readonly windowsHide: true;
  readonly windowsVerbatimArguments?: true;
}

/** Windows starts a `.cmd` or `.bat` file only through cmd.exe, which reads the arguments by rules of its own. */
export function windowsLaunch([name = "", ...args]: readonly string[], cwd: string, env: Environment): WindowsLaunch {
  const program = Bun.which(name, { cwd, PATH: env.PATH ?? env.Path }) ?? name;
  if (!/\.(cmd|bat)$/i.test(program)) return { cmd: [program, ...args], windowsHide: true };
  if (args.some((arg) => /[\r\n]/.test(arg))) throw new Error("a batch file cannot take an argument with a line break");
  // cmd.exe reads each argument twice: here, and where the shim passes it on with %*.
  const line = [`"${program}"`, ...args.map((arg) => escapeForCmd(escapeForCmd(quote(arg))))].join(" ");
  const cmd = [env.ComSpec ?? "cmd.exe", "/d", "/s", "/c", `"${line}"`];
  return { cmd, windowsHide: true, windowsVerbatimArguments: true };
}

/** By the rules of the C runtime: backslashes count only before a quote. */
function quote(arg: string): string {
  return `"${arg.replace(/(\\*)("|$)/g, (_, slashes: string, end: string) => slashes + slashes + (end && '\\"'))}"`;
}

function escapeForCmd(text: string): string {
  return text.replace(/[ !"%&()*,;<=>?[\]^`|]/g, "^$&");
}
