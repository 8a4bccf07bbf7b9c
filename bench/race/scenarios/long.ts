import type { Step } from "../contenders/contender";
import { verify } from "../harness/lane";
import { runOneShot } from "../harness/one-shot";
import { NOTE_COUNT, noteEnding, notePath } from "../harness/project";
import { median } from "../harness/statistics";
import { sayHello } from "./hello";
import { defineScenario, MB, verifyLastResult } from "./scenario";

const WINDOW = 20;
const NOTES = Array.from({ length: NOTE_COUNT }, (_, index) => index);
const STEPS: Step[] = [
  ...NOTES.map((index): Step => ({ kind: "read", path: notePath(index) })),
  { kind: "say", text: "I have read every note." },
];

export const long = defineScenario({
  name: "long",
  defaultRuns: 1,
  metrics: {
    firstStepsMs: { label: `per step, first ${WINDOW}, ms`, decimals: 1, target: { ratio: 1 / 3 } },
    lastStepsMs: { label: `per step, last ${WINDOW}, ms`, decimals: 1, target: { ratio: 1 / 2 } },
    peakMb: { label: "peak RSS, MB", target: { ratio: 1 / 2 } },
  },
  warmUp: sayHello,

  async run(lane) {
    const { main, peakBytes } = await runOneShot(lane, STEPS, (launch) => launch.oneShot("Read every note."));
    for (const index of NOTES) verifyLastResult(main[index + 1]!, noteEnding(index));
    const history = main.at(-1)!.entries;
    const kept = NOTES.filter((index) => history.some(({ text }) => text.includes(noteEnding(index))));
    verify(kept.length === NOTE_COUNT, `compacted: the last request holds only ${kept.length} notes`);

    // From the end of one answer to the arrival of the next request, so the server's own work is left out.
    const overheads = NOTES.map((index) => main[index + 1]!.arrivedAt - main[index]!.answeredAt!);
    return {
      firstStepsMs: median(overheads.slice(0, WINDOW)),
      lastStepsMs: median(overheads.slice(-WINDOW)),
      peakMb: peakBytes / MB,
    };
  },
});
