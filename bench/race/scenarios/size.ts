import { verify } from "../harness/lane";
import { defineScenario, MB } from "./scenario";

export const size = defineScenario({
  name: "size",
  defaultRuns: 1,
  metrics: { installedMb: { label: "installed, MB", target: { value: 130 } } },

  async run({ contender }) {
    const du = Bun.spawnSync(["du", "--bytes", "--total", "--summarize", "--dereference-args", ...contender.installed]);
    verify(du.success, du.stderr.toString());
    return { installedMb: Number(du.stdout.toString().match(/(\d+)\ttotal/)![1]) / MB };
  },
});
