import type { Step } from "../contenders/contender";
import { runInteractive } from "../harness/interactive";
import { mainRequests, verify } from "../harness/lane";
import { cpuMs, memoryBytes } from "../harness/processes";
import { words } from "../harness/project";
import type { RecordedRequest } from "../../../test/support/model-server";
import { defineScenario, MB } from "./scenario";

const SETTLE_MS = 2000;
const IDLE_MS = 3000;
/** Long enough that Enter is not taken for part of a paste. */
const BEFORE_ENTER_MS = 300;
const FINAL_FRAMES_MS = 300;
const TASK = "Explain the design.";
/** The answer's last character, which no interface draws by itself. */
const END_MARK = "Ю";
const STEPS: Step[] = [{ kind: "say", text: markdown(30_000), deltaChars: 20, eventIntervalMs: 2 }];

export const tui = defineScenario({
  name: "tui",
  defaultRuns: 1,
  metrics: {
    // Codex echoes keys while it is still loading, so its time is not one to a prompt that works.
    echoMs: { label: "spawn to echo, ms", target: { ratio: 1 / 4 }, notComparable: ["codex"] },
    idleMb: { label: "idle RSS, MB", target: { ratio: 2 / 3 } },
    idleCpuMs: { label: "idle CPU in 3 s, ms", decimals: 1, target: { value: 4 } },
    streamCpuSeconds: { label: "streaming CPU, s", decimals: 2, target: { ratio: 3 / 4 } },
    framesPerSecond: { label: "streaming frames a second", better: "higher", target: { value: 20 } },
    lagMs: { label: "stream end to last text shown, ms", target: { value: 20 } },
  },
  warmUp: (lane) => runInteractive(lane, [], () => Bun.sleep(SETTLE_MS)),

  run(lane) {
    let cpuAtRequest = 0;
    const onRequest = ({ kind }: RecordedRequest) => void (kind === "main" && (cpuAtRequest = cpuMs()));

    return runInteractive(
      lane,
      STEPS,
      async ({ server, echoMs, type, shown, framesBetween }) => {
        await Bun.sleep(SETTLE_MS);
        const cpuBeforeIdle = cpuMs();
        await Bun.sleep(IDLE_MS);
        const idleCpuMs = cpuMs() - cpuBeforeIdle;
        const idleMb = memoryBytes().resident / MB;

        type(TASK);
        await Bun.sleep(BEFORE_ENTER_MS);
        type("\r");
        const shownAt = await shown(END_MARK);
        await Bun.sleep(FINAL_FRAMES_MS);
        const streamCpuSeconds = (cpuMs() - cpuAtRequest) / 1000;

        const { entries, arrivedAt, answeredAt } = mainRequests(server, STEPS)[0]!;
        verify(
          entries.some(({ text }) => text.includes(TASK)),
          "the typed task did not reach the server",
        );
        const framesPerSecond = (1000 * framesBetween(arrivedAt, answeredAt!)) / (answeredAt! - arrivedAt);
        const lagMs = Math.max(0, shownAt - answeredAt!);
        return { echoMs, idleMb, idleCpuMs, streamCpuSeconds, framesPerSecond, lagMs };
      },
      onRequest,
    );
  },
});

function markdown(length: number): string {
  let text = "";
  for (let part = 1; text.length < length; part++) {
    const filler = (count: number, name: string) => words(count, `${part}/${name}`);
    text += `## Part ${part}: ${filler(3, "title")}

The **${filler(2, "bold")}** calls \`${filler(1, "code")}()\` on the ${filler(50, "prose")}.

- ${filler(9, "first")}
- *${filler(2, "italic")}* ${filler(7, "second")}

\`\`\`ts
export function part${part}(items: string[]): number {
  // ${filler(6, "comment")}
  return items.filter((item) => item === "${filler(1, "literal")}").length + ${part};
}
\`\`\`

`;
  }
  return `${text}That is all. ${END_MARK}`;
}
