import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect } from "effect";
import { readText } from "../../host/text-file";

/** Lets the user change a text in `$VISUAL` or `$EDITOR`, which must have the terminal to itself. Throws if that fails. */
export async function editOutside(text: string): Promise<string> {
  const isWindows = process.platform === "win32";
  const editor = process.env.VISUAL || process.env.EDITOR || (isWindows ? "notepad" : "vi");
  const folder = mkdtempSync(join(tmpdir(), "bettercode-"));
  const path = join(folder, "prompt.md");
  try {
    writeFileSync(path, text, { mode: 0o600 });
    // The variable may hold arguments, as in `code --wait`.
    const argv = isWindows
      ? ["cmd", "/d", "/s", "/c", `"${editor} "${path}""`]
      : ["sh", "-c", `${editor} "$1"`, "sh", path];
    const code = await Bun.spawn(argv, { stdio: ["inherit", "inherit", "inherit"], windowsVerbatimArguments: true })
      .exited;
    if (code !== 0)
      throw new Error(`${editor} exited with ${code}, so the draft is as it was. $EDITOR names the editor.`);
    return (await Effect.runPromise(readText(path))).text.replace(/\r?\n$/, "");
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
