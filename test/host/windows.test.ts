import { expect, test } from "bun:test";
import { chooseShell } from "../../src/host/shell";
import { windowsLaunch } from "../../src/host/windows-launch";

const WSL = "C:\\Windows\\System32\\bash.exe";
const GIT_BASH = "D:\\Git\\bin\\bash.exe";

const shellWith = (onPath: Record<string, string>, files: string[]) =>
  chooseShell({
    platform: "win32",
    env: {},
    which: (name) => onPath[name] ?? null,
    exists: (path) => files.includes(path),
  });

test("the WSL launcher is passed over for Git Bash, or else PowerShell", () => {
  expect(shellWith({ bash: WSL, git: "D:\\Git\\cmd\\git.exe" }, [WSL, GIT_BASH]).argv("ls")[0]).toBe(GIT_BASH);
  expect(shellWith({ bash: WSL }, [WSL]).name).toBe("PowerShell");
});

test.each([
  ["make 2>nul", "make 2>/dev/null"],
  ["(make > NUL); make >>nul|cat", "(make > /dev/null); make >>/dev/null|cat"],
  ["make > null > nul.txt", undefined],
  [`echo 'dir >nul ' "dir >nul " > a.bat`, undefined],
  ["cat > a.bat <<'END'\ndir >nul\nEND\nls", undefined],
])("under Git Bash, %j makes no file named nul", (command, expected) => {
  expect(shellWith({ bash: GIT_BASH }, [GIT_BASH]).argv(command)[2]).toBe(`exec 2>&1; ${expected ?? command}`);
});

test("a .cmd shim in a folder with a space starts through cmd.exe, with its arguments escaped", () => {
  expect(windowsLaunch(["C:\\My Tools\\mcp.cmd", "a b", 'x"&y', "dir\\"], ".", {})).toMatchObject({
    cmd: [
      "cmd.exe",
      "/d",
      "/s",
      "/c",
      String.raw`""C:\My Tools\mcp.cmd" ^^^"a^^^ b^^^" ^^^"x\^^^"^^^&y^^^" ^^^"dir\\^^^""`,
    ],
    windowsVerbatimArguments: true,
  });
});
