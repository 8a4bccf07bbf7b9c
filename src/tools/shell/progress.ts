import { Effect } from "effect";
import { condense } from "../../domain/condense";
import type { CallHandle } from "../../domain/tool";
import type { Capture } from "../../host/capture";

const EVERY_MS = 100;
const LINES = 8;

/** Shows the user the latest lines for as long as it runs. */
export function showProgress(output: Capture, call: Pick<CallHandle, "progress">): Effect.Effect<never> {
  let shown = "";
  return Effect.forever(
    Effect.map(Effect.sleep(EVERY_MS), () => {
      const tail = condense(output.tail()).text.trimEnd().split("\n").slice(-LINES).join("\n");
      if (tail !== shown) call.progress((shown = tail));
    }),
  );
}
