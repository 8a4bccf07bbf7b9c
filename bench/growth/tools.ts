import { appendFileSync, readFileSync } from "node:fs";
import { call, startWorld, type World } from "../../test/support";
import { row } from "../budget";
import { median } from "../race/harness/statistics";
import { RIPGREP } from "../ripgrep";

const RUNS = 15;

{
  const text = (n: number) =>
    `export const value${n} = ${n};\n${"// Some line of a usual length, and no more.\n".repeat(30)}`;
  const files = Object.fromEntries(Array.from({ length: 50_000 }, (_, n) => [`src/${n % 500}/file${n}.ts`, text(n)]));
  const cases = [
    ["search_code", { pattern: "value4\\d99 =" }, ["-n", "value4\\d99 ="]],
    ["find_files", { pattern: "file4*99.ts" }, ["--files", "-g", "file4*99.ts"]],
    ["find_files", { pattern: "**/*.ts" }, ["--files", "-g", "*.ts"]],
  ] as const;
  let next: (results: number) => any;
  await using world: World = await startWorld({ files, script: ({ results }: any) => next(results.length) });

  for (const [tool, args, bare] of cases) {
    // The two take turns, so that a busy machine slows both.
    const own: number[] = [];
    next = (done) => {
      const started = performance.now();
      Bun.spawnSync([RIPGREP, ...bare, "."], { cwd: world.project });
      own.push(performance.now() - started);
      // The same call with the same result would stop the turn.
      return done < RUNS
        ? call(tool, {
            pattern: tool === "find_files" ? `${"./".repeat(done)}**/${args.pattern}` : `(){${done}}${args.pattern}`,
          })
        : "Done.";
    };
    await world.run("Go");
    if (!world.results.at(-1)!.includes("src/")) throw new Error(world.results.at(-1));
    const requests = world.requests.splice(0);
    const ours = median(requests.slice(1).map(({ arrivedAt }, at) => arrivedAt - requests[at]!.answeredAt!));
    row(`${tool} ${args.pattern} in 50,000 files`, ours, 1.2 * median(own) + 5, "ms");
  }
}

{
  const peaks: number[] = [];
  const after = (step: any) => () => {
    peaks.push(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${running.child.pid}/status`, "utf8"))![1]) / 1024);
    return step;
  };
  const script = [after(call("read_file", { path: "big.log", offset: 16_000_000 })), after("Done.")];
  await using world = await startWorld({ script });
  const block = `${"x".repeat(63)}\n`.repeat(1024 * 1024);
  for (let written = 0; written < 16; written++) appendFileSync(world.path("big.log"), block);
  const running = world.spawn("Go");
  await running.exited;
  if (!world.results[0]!.startsWith("16000000\t")) throw new Error(world.results[0]);
  row("a page from the end of a 1 GB file: growth of peak RSS", peaks[1]! - peaks[0]!, 30, "MB");
}
