import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { PACKAGES, PEERS_FOLDER } from "./contenders/packages";
import { enterIsolation } from "./harness/isolation";
import { Lane } from "./harness/lane";
import { readOptions } from "./harness/options";
import { formatReport, medians, type Outcome } from "./harness/report";
import type { Scenario } from "./scenarios/scenario";

const options = readOptions();

// Made and removed outside the namespaces, so that an interrupted race leaves nothing behind.
const scratch = process.env.RACE_SCRATCH ?? createScratch();
await enterIsolation({ RACE_PEERS: PEERS_FOLDER, RACE_SCRATCH: scratch });

// Numbered folders, because paths appear in prompts and a longer name would cost tokens.
const lanes = options.contenders.map((contender, index) => new Lane(contender, join(scratch, String(index))));
const loadAtStart = loadavg()[0]!;
const outcomes: Outcome[] = [];
for (const scenario of options.scenarios) outcomes.push(...(await race(scenario)));

const machine = { cores: availableParallelism(), loadAtStart, loadAtEnd: loadavg()[0]! };
console.log(formatReport(options.scenarios, outcomes));
console.log(`\n${machine.cores} cores; load ${loadAtStart.toFixed(2)} before, ${machine.loadAtEnd.toFixed(2)} after`);
if (options.jsonFile) {
  const results = outcomes.map((outcome) => ({ ...outcome, medians: medians(outcome) }));
  await Bun.write(options.jsonFile, `${JSON.stringify({ packages: PACKAGES, machine, results }, null, 2)}\n`);
}
process.exit(outcomes.some(({ failures }) => failures.length > 0) ? 1 : 0);

/** Contenders take turns, and the first turn rotates, so that a busy spell falls on all of them. */
async function race(scenario: Scenario): Promise<Outcome[]> {
  const runs = options.runs ?? scenario.defaultRuns;
  const entrants = lanes.map((lane) => {
    const outcome: Outcome = { scenario: scenario.name, contender: lane.contender.name, samples: [], failures: [] };
    return { lane, outcome };
  });

  for (let round = 0; round <= runs; round++) {
    console.error(`${scenario.name}: ${round === 0 ? "warm-up" : `run ${round} of ${runs}`}`);
    const first = round % entrants.length;
    for (const { lane, outcome } of [...entrants.slice(first), ...entrants.slice(0, first)]) {
      if (outcome.failures.length > 0) continue;
      try {
        if (round === 0) await scenario.warmUp?.(lane);
        else outcome.samples.push(await scenario.run(lane));
      } catch (error) {
        outcome.failures.push((error as Error).message);
      }
    }
  }
  return entrants.map(({ outcome }) => outcome);
}

function createScratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "race-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
