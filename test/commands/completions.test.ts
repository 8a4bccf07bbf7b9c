import { describe, expect, test } from "bun:test";
import { startWorld, type World } from "../support";
import { TerminalProcess } from "../support/terminal";

const SHELLS = {
  bash: { command: ["bash", "--norc"], setUp: "source ./script" },
  zsh: { command: ["zsh", "-f"], setUp: "autoload compinit; compinit -u -D; source ./script" },
  fish: { command: ["fish", "--no-config"], setUp: "source ./script" },
};

/** Presses Tab in a real shell. Its `bettercode` only prints its arguments. */
async function complete(world: World, shell: keyof typeof SHELLS, lines: string[]): Promise<string[]> {
  const script = (await world.run(["completions", shell])).stdout;
  world.write({ script, "bin/bettercode": '#!/bin/sh\necho "got:$*:"', "my app/x": "", "my.yaml": "" });
  const env = { ...world.env, PATH: `${world.path("bin")}:${world.env.PATH}` };
  const terminal = new TerminalProcess({ command: SHELLS[shell].command, cwd: world.project, env }, { rows: 100 });
  const answers = () => [...terminal.text().matchAll(/^got:(.*?)\/?:$/gm)].map(([, words]) => words);
  try {
    for (const [count, line] of [
      `${SHELLS[shell].setUp}; bettercode`,
      ...lines.map((it) => `bettercode ${it}\t`),
    ].entries()) {
      terminal.type(`${line}\r`);
      await terminal.waitFor(() => answers().length > count);
    }
    return answers().slice(1);
  } finally {
    terminal.kill("SIGKILL");
  }
}

describe.skipIf(process.platform === "win32")("Tab completes options, values and subcommands", () => {
  for (const shell of Object.keys(SHELLS) as (keyof typeof SHELLS)[]) {
    test.if(Bun.which(shell) !== null)(shell, async () => {
      await using world = await startWorld();
      expect(
        await complete(world, shell, ["--no-sa", "--permission-mode st", "doc", "mcp rem", "-p m", "--config my."]),
      ).toEqual(["--no-sandbox", "--permission-mode strict", "doctor", "mcp remove", "-p my app", "--config my.yaml"]);
    });
  }
});
