// What three compaction policies cost on the same sessions. Usage: bun bench/compaction/compare.ts [FIRST_SEED] [SEEDS]
import { gatherMaterial } from "./material";
import { POLICIES, replay } from "./replay";
import { generate, KINDS } from "./sessions";

const MODELS = ["deepseek-v4-pro", "claude-sonnet-5-6", "claude-opus-4-5"];
const MOST_DEARER = 1.1;
const [firstSeed = 1000, seeds = 10] = process.argv.slice(2).map(Number);

const material = gatherMaterial();
const ratio = ([overflow, eighty, ours]: number[]) => ours! / Math.min(overflow!, eighty!);

console.log(
  `| Model | Sessions | ${POLICIES.join(" | ")} | Against the better | Worst session |\n|---|---|--:|--:|--:|--:|--:|`,
);
for (const model of MODELS) {
  const all: number[][] = [];
  const report = (name: string, sessions: number[][], most: number) => {
    const sums = POLICIES.map((_, at) => sessions.reduce((sum, costs) => sum + costs[at]!, 0));
    const cells = [
      ...sums.map((sum) => `$${sum.toFixed(2)}`),
      ratio(sums).toFixed(2),
      Math.max(...sessions.map(ratio)).toFixed(2),
    ];
    console.log(`| ${model} | ${name} | ${cells.join(" | ")} |`);
    if (ratio(sums) > most) process.exitCode = 1;
  };
  for (const kind of KINDS) {
    const sessions: number[][] = [];
    for (let seed = firstSeed; seed < firstSeed + seeds; seed++) {
      const steps = generate(kind, seed, material);
      const costs: number[] = [];
      for (const policy of POLICIES) costs.push(await replay(steps, model, policy));
      sessions.push(costs);
    }
    report(kind.name, sessions, MOST_DEARER);
    all.push(...sessions);
  }
  report("all", all, 1);
}
