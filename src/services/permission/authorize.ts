import { Effect } from "effect";
import { ToolError } from "../../domain/errors";
import type { Call } from "../../domain/tool";
import type { Events } from "../frontend/events";
import type { Prompter } from "../frontend/prompter";
import { explain, judge, reasonsOf, rulesOf } from "./judge";
import type { Rulebook } from "./rulebook";
import type { Need, Policy } from "./verdict";

/** Shown with an approval. With `ask`, the call is put to the user whatever the rules and the mode allow. */
export interface Concern {
  readonly text: string;
  readonly ask: boolean;
}

interface Authority {
  policy(): Policy;
  grant(expressions: readonly string[]): void;
  readonly rulebook: Rulebook["Service"];
  readonly prompter: Prompter["Service"];
  readonly events: Events["Service"];
}

/** Judges a call and, if need be, puts it to the user. */
export function authorize(
  call: Call,
  concerns: readonly Concern[],
  { policy, grant, rulebook, prompter, events }: Authority,
): Effect.Effect<void, ToolError> {
  const raised = concerns.filter(({ ask }) => ask).map(({ text }): Need => ({ level: "user", reason: text }));

  const whenNeeded = (then: (needs: Need[]) => Effect.Effect<void, ToolError>): Effect.Effect<void, ToolError> =>
    Effect.suspend(() => {
      const verdict = judge(call, policy());
      if ("code" in verdict) return Effect.fail(new ToolError(verdict));
      return verdict.length + raised.length > 0 ? then([...raised, ...verdict]) : Effect.void;
    });

  const ask = Effect.fnUntraced(function* (needs: Need[]) {
    // A preview may tell what a file holds, also by failing, so a guarded file has one only for the user's eyes.
    const guarded = needs.some(({ level }) => level === "guard");
    const preview = yield* guarded ? Effect.orElseSucceed(call.preview, () => undefined) : call.preview;
    const rules = rulesOf(needs);
    const reasons = [...reasonsOf(needs), ...concerns.filter(({ ask }) => !ask).map(({ text }) => text)];
    const { id: callId, tool, summary } = call;
    const answer = yield* prompter.approve({ callId, tool, summary, reasons, preview, rules });
    if (answer.decision === "deny") {
      const message = answer.message ? `The user refused, and says: ${answer.message}` : "The user refused this call.";
      return yield* new ToolError({ code: "PERMISSION_DENIED", message });
    }
    if (answer.decision === "session") grant(rules);
    if (answer.decision === "permanent" && rules.length > 0) {
      yield* Effect.catch(rulebook.remember(rules), ({ message }) =>
        Effect.sync(() =>
          events.emit({ type: "notice", level: "warning", text: `Allowed for this run only. ${message}` }),
        ),
      );
    }
  });

  return whenNeeded((needs) => {
    // While it waits for its turn, another answer or a change of mode may settle the call.
    if (prompter.present) return rulebook.turn.withPermit(whenNeeded(ask));
    const message = `Needs approval, and nobody can be asked. ${explain(needs)}`;
    return Effect.fail(new ToolError({ code: "PERMISSION_UNAVAILABLE", message }));
  });
}
