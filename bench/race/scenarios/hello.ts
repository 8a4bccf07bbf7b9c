import type { Lane } from "../harness/lane";
import { runOneShot } from "../harness/one-shot";
import { defineScenario, MB } from "./scenario";

export const hello = defineScenario({
  name: "hello",
  defaultRuns: 5,
  metrics: {
    firstRequestMs: { label: "spawn to first request, ms", target: { ratio: 1 / 4 } },
    wallMs: { label: "spawn to exit, ms", target: { ratio: 1 / 4 } },
    peakMb: { label: "peak RSS, MB", target: { ratio: 1 / 2 } },
    inputTokens: { label: "first request, tokens", target: { value: 950 } },
  },
  warmUp: sayHello,
  run: sayHello,
});

export async function sayHello(lane: Lane) {
  const run = await runOneShot(lane, [{ kind: "say", text: "Hello from the script." }], (launch) =>
    launch.oneShot("Say hello."),
  );
  const first = run.main[0]!;
  return {
    firstRequestMs: first.arrivedAt - run.startedAt,
    wallMs: run.wallMs,
    peakMb: run.peakBytes / MB,
    inputTokens: first.inputTokens,
  };
}
