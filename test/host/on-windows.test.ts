import { describe, expect, test } from "bun:test";
import { Effect } from "effect";
import { run } from "../../src/host/process";
import { call, startWorld } from "../support";

describe.if(process.platform === "win32")("on Windows", () => {
  const allow = ["--permission-mode", "allow"];

  test("PowerShell's Chinese output and exit codes reach the model, whatever the code page", async () => {
    const script = ["Get-Content 构建.txt", "cmd /c exit 7"].map((command) => call("run_command", { command }));
    await using world = await startWorld({ files: { "构建.txt": "构建完成" }, script: [...script, "Done."] });
    // With git and bash out of sight, the shell is PowerShell.
    const PATH = world.env.PATH!.replace(/[^;]*\\(git|msys\d*|mingw\d*)\\[^;]*/gi, "");
    await world.run([...allow, "Go."], { env: { PATH, ProgramFiles: undefined } });
    expect(world.results).toEqual([expect.stringContaining("构建完成"), expect.stringContaining("exit 7")]);
  });

  test("letter case and slashes make no other file, for reads before writes and for rules", async () => {
    const respelled = (path: string): string => world.path(path).toLowerCase().replaceAll("\\", "/");
    await using world = await startWorld({
      files: { "App/Main.rs": "old", "Private/pin.txt": "4711", ".env": "PIN=4711" },
      script: [
        call("read_file", { path: "App\\Main.rs" }),
        () => call("write_file", { path: respelled("App/Main.rs"), content: "new" }),
        ...["PRIVATE\\PIN.TXT", "Private/pin.txt::$DATA", "Private./pin.txt", "App/Main.rs", ".ENV", ".env::$DATA"].map(
          (path) => call("read_file", { path }),
        ),
        "Done.",
      ],
    });
    await world.run([...allow, "--deny", "read_file(Private/**)", "Go."]);
    expect(world.read("App/Main.rs")).toBe("new");
    expect(world.results.map((result) => result.includes("4711"))).toEqual(Array(8).fill(false));
  });

  test("a .cmd shim in a folder with a space gets its arguments intact", async () => {
    const files = {
      "My Tools/shim.cmd": `@"${process.execPath}" "%~dp0print.js" %*\r\n`,
      "My Tools/print.js": "console.log(JSON.stringify(process.argv.slice(2)))",
    };
    await using world = await startWorld({ files });
    const args = ["a b", "x&y", "(1)|2", "dir\\"];
    const { stdout } = await Effect.runPromise(
      run({ argv: [world.path("My Tools/shim.cmd"), ...args], cwd: world.project }),
    );
    expect(JSON.parse(stdout)).toEqual(args);
  });
});
