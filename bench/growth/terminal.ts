import { readFileSync } from "node:fs";
import { BINARY, startWorld, type World } from "../../test/support";
import { row } from "../budget";
import { median } from "../race/harness/statistics";
import { Terminal } from "../race/harness/terminal";
import { startSink } from "../sink";

const FRAME_END = "\x1b[?2026l";

/** The interface on a pty that emulates nothing, so that the times are the program's own. */
async function open(world: World) {
  const terminal = new Terminal();
  const env = { ...world.env, TERM: "xterm-256color" };
  const child = Bun.spawn([BINARY], { cwd: world.project, env, terminal: terminal.options });
  await terminal.shown("200K");
  await Bun.sleep(500);
  return {
    frames: () => terminal.output.split(FRAME_END).length - 1,
    /** Milliseconds from writing `keys` until `mark` is drawn. */
    async time(keys: string, mark: string): Promise<number> {
      terminal.output = "";
      const shown = terminal.shown(mark);
      const started = performance.now();
      child.terminal!.write(keys);
      return (await shown) - started;
    },
    residentMb: () => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))![1]) / 1024,
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.exited;
      child.terminal!.close();
    },
  };
}

const answer = (number: number): string =>
  `Part **${number}** is done.\n\n\`\`\`ts\nexport function part${number}(items: string[]): number {\n  return items.length + ${number};\n}\n\`\`\`\n\n`;

{
  const text = Array.from({ length: 400 }, (_, at) => answer(at)).join("");
  await using world = await startWorld({ script: () => ({ text, deltaChars: 20, eventIntervalMs: 2 }) });
  await using terminal = await open(world);
  const [echoes, stops]: number[][] = [[], []];
  for (let turn = 0; turn < 5; turn++) {
    await terminal.time("\x15go\r", "Writing");
    for (const key of "абвгдежзик") {
      await Bun.sleep(35);
      echoes.push(await terminal.time(key, key));
    }
    stops.push(await terminal.time("\x1b", "Interrupted"));
  }
  await terminal.time("\x15go\r", "Writing");
  await Bun.sleep(2000);
  row("time from frame to frame while a reply streams, mean", 2000 / terminal.frames(), 50, "ms");
  row("key to echo while a reply streams, median", median(echoes), 16, "ms");
  row("Esc to a usable prompt, median", median(stops), 50, "ms");
}

{
  const [TURNS, COMPARED] = [1000, 100];
  let [turn, answered] = [0, 0];
  using sink = startSink(() => {
    answered = performance.now();
    return { content: `${answer(turn)}Ю${turn}` };
  });
  await using world = await startWorld({ provider: { base_url: sink.url.href } });
  await using terminal = await open(world);
  await using fresh = await open(world);
  async function drawTime(on: typeof terminal): Promise<number> {
    await Bun.sleep(2);
    await on.time(`message ${++turn}\r`, `Ю${turn}`);
    return performance.now() - answered;
  }
  for (let at = 0; at < TURNS - COMPARED; at++) await drawTime(terminal);
  // In turn with the first ones of another session, since the machine's speed drifts by more than they differ.
  const [first, last]: number[][] = [[], []];
  for (let at = 0; at < COMPARED; at++) {
    first.push(await drawTime(fresh));
    last.push(await drawTime(terminal));
  }
  row("2,000 messages with code: time to draw the last 100; budget: the first", median(last), median(first), "ms");
  await Bun.sleep(1500);
  row("2,000 messages with code: RSS at the prompt that follows", terminal.residentMb(), 130, "MB");
}

{
  const names = Array.from({ length: 50_000 }, (_, at) => `packages/module${at % 500}/src/component${at}.ts`);
  await using world = await startWorld({ files: Object.fromEntries(names.map((name) => [name, ""])) });
  await using terminal = await open(world);
  await terminal.time("@", "packages/");
  const keys: number[] = [];
  for (const key of "pmscomponent4999") keys.push(await terminal.time(key, FRAME_END));
  row("@ completion in 50,000 files, slowest key", Math.max(...keys), 30, "ms");
  await terminal.time("\x15", "Ask");
  const paste = `${"x".repeat(99)}\n`.repeat(10_000);
  row("a 1 MB paste", await terminal.time(`\x1b[200~${paste}\x1b[201~`, "Pasted"), 100, "ms");
}
