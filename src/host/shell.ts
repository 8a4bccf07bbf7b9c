import { existsSync } from "node:fs";
import { win32 } from "node:path";
import type { Environment } from "./process";

export interface Shell {
  readonly name: "bash" | "sh" | "PowerShell";
  /** Unless `apart`, stderr may be joined to stdout. */
  argv(command: string, options?: { readonly apart: boolean }): string[];
}

/** What the choice of shell depends on. */
export interface System {
  readonly platform: NodeJS.Platform;
  readonly env: Environment;
  which(name: string): string | null;
  exists(path: string): boolean;
}

let found: Shell | undefined;

export function systemShell(): Shell {
  return (found ??= chooseShell({
    platform: process.platform,
    env: process.env,
    which: Bun.which,
    exists: existsSync,
  }));
}

export function chooseShell(system: System): Shell {
  if (system.platform !== "win32") {
    const bash = system.which("bash") ?? ["/bin/bash"].find((path) => system.exists(path));
    const prefix = system.platform === "linux" ? "" : MERGE;
    return {
      name: bash ? "bash" : "sh",
      argv: (command, options) => [bash ?? "/bin/sh", "-c", "--", (options?.apart ? "" : prefix) + command],
    };
  }
  const bash = gitBash(system);
  if (bash)
    return {
      name: "bash",
      argv: (command, options) => [bash, "-c", (options?.apart ? "" : MERGE) + withoutNul(command)],
    };
  const powershell = system.which("pwsh") ?? "powershell.exe";
  return {
    name: "PowerShell",
    argv: (command) => [
      powershell,
      "-NoProfile",
      "-NonInteractive",
      "-Command",
      `${IN_UTF8}${command}\n${PASS_ON_EXIT_CODE}`,
    ],
  };
}

const MERGE = "exec 2>&1; ";
/** In the console's own code page, every character that it lacks would become a question mark. */
const IN_UTF8 =
  "[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); $PSDefaultParameterValues['Get-Content:Encoding'] = 'utf8'; ";
const PASS_ON_EXIT_CODE = "if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }";

/** The `bash` in System32 or WindowsApps starts WSL, where the project is at another path. */
function gitBash(system: System): string | undefined {
  const git = system.which("git");
  const { ProgramFiles, LOCALAPPDATA } = system.env;
  return [
    git && win32.join(git, "../../bin/bash.exe"),
    git && win32.join(git, "../../../bin/bash.exe"),
    ProgramFiles && win32.join(ProgramFiles, "Git/bin/bash.exe"),
    LOCALAPPDATA && win32.join(LOCALAPPDATA, "Programs/Git/bin/bash.exe"),
    system.which("bash"),
  ].find((path): path is string => !!path && !/\\(system32|windowsapps)\\/i.test(path) && system.exists(path));
}

/** Git Bash would make a file named `nul`, which Windows then cannot delete. Quotes and heredocs are left as they are. */
function withoutNul(command: string): string {
  const passedOver = /<<-?\s*['"]?(\w+)[^]*?\n\s*\1$|'[^']*'|"(?:\\.|[^"\\])*"|\\./.source;
  const redirection = /(>\s*)nul(?![^\s;&|)])/.source;
  return command.replace(new RegExp(`${passedOver}|${redirection}`, "gim"), (all, _, arrow: string | undefined) =>
    arrow ? `${arrow}/dev/null` : all,
  );
}
