import { type Lane, verify } from "../harness/lane";
import { runOneShot } from "../harness/one-shot";
import { defineScenario } from "./scenario";

export const version = defineScenario({
  name: "version",
  defaultRuns: 9,
  metrics: { wallMs: { label: "wall, ms", decimals: 1, target: { ratio: 4 / 5 } } },
  warmUp: printVersion,
  run: printVersion,
});

async function printVersion(lane: Lane) {
  const { wallMs, stdout } = await runOneShot(lane, [], () => ["--version"]);
  verify(/\d+\.\d+/.test(stdout), "printed no version");
  return { wallMs };
}
