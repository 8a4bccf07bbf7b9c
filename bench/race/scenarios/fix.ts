import { join } from "node:path";
import type { Step } from "../contenders/contender";
import { type Lane, verify } from "../harness/lane";
import { runOneShot } from "../harness/one-shot";
import { BUG, TEST_COMMAND, TEST_PASSED } from "../harness/project";
import { sum } from "../harness/statistics";
import { BYTES_PER_TOKEN, type RecordedRequest } from "../../../test/support/model-server";
import { defineScenario, verifyLastResult } from "./scenario";

const STEPS: Step[] = [
  { kind: "search", pattern: BUG.symbol },
  { kind: "read", path: BUG.path },
  { kind: "edit", path: BUG.path, oldText: BUG.oldText, newText: BUG.newText },
  { kind: "run", command: TEST_COMMAND },
  { kind: "say", text: "The discount is now subtracted and the test passes." },
];

export const fix = defineScenario({
  name: "fix",
  defaultRuns: 5,
  metrics: {
    wallMs: { label: "wall, ms", target: { ratio: 1 / 4 } },
    cpuMs: { label: "CPU, ms", target: { ratio: 1 / 4 } },
    inputTokens: { label: "total input, tokens" },
    uncachedTokens: { label: "uncached input, tokens", target: { value: 1150 } },
    cachePercent: { label: "cache ratio, %", decimals: 1, better: "higher" },
    sideRequests: { label: "side requests", target: { value: 0 } },
  },
  warmUp: fixBug,
  run: fixBug,
});

async function fixBug(lane: Lane) {
  const { wallMs, cpuMs, requests, main } = await runOneShot(lane, STEPS, (launch) =>
    launch.oneShot("Discounts raise the price. Fix that and run the test."),
  );
  verifyLastResult(main[1]!, "total.js");
  verifyLastResult(main[2]!, BUG.oldText.trim());
  verify((await Bun.file(join(lane.project, BUG.path)).text()).includes(BUG.newText), "the edit is not on disk");
  verifyLastResult(main[4]!, TEST_PASSED);

  const uncached = (request: RecordedRequest) => uncachedBytes(request, requests);
  const followUps = main.slice(1);
  return {
    wallMs,
    cpuMs,
    inputTokens: sum(requests.map((request) => request.inputTokens)),
    uncachedTokens: sum(requests.map((request) => Math.ceil(uncached(request) / BYTES_PER_TOKEN))),
    cachePercent: 100 * (1 - sum(followUps.map(uncached)) / sum(followUps.map(({ text }) => Buffer.byteLength(text)))),
    sideRequests: requests.length - main.length,
  };
}

/** What follows the bytes that a request shares with the previous one of its kind. */
function uncachedBytes(request: RecordedRequest, all: RecordedRequest[]): number {
  const previous = all.slice(0, all.indexOf(request)).findLast(({ kind }) => kind === request.kind);
  const [now, before] = [Buffer.from(request.text), Buffer.from(previous?.text ?? "")];
  const shared = now.findIndex((byte, index) => byte !== before[index]);
  return shared < 0 ? 0 : now.length - shared;
}
