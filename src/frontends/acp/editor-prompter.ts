import type { PermissionOption, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { Effect, Semaphore } from "effect";
import { spelledOut } from "../../domain/plain-text";
import type { Prompter } from "../../services/frontend/prompter";
import { contentOf, type Resolve, toolCallOf } from "./updates";

export interface Editor {
  /** False until the editor knows the session, and so can be asked about it. */
  attached(): boolean;
  /** The id of the chosen option. */
  ask(toolCall: ToolCallUpdate, options: PermissionOption[]): Effect.Effect<string | undefined>;
  readonly resolve: Resolve;
}

/** Every question goes as a permission request, the one kind that all editors show. */
export function editorPrompter(editor: Editor): Prompter["Service"] {
  const oneAtATime = Semaphore.makeUnsafe(1).withPermit;
  return {
    get present() {
      return editor.attached();
    },

    approve: Effect.fnUntraced(function* (approval) {
      const { reasons, preview, rules } = approval;
      const shown = [...(preview ? [preview] : []), ...reasons.map((text) => ({ kind: "text", text }) as const)];
      const content = shown.flatMap((display) =>
        contentOf("text" in display ? { ...display, text: spelledOut(display.text) } : display, editor.resolve),
      );
      const covered = spelledOut(rules.join(", "));
      const lasting: PermissionOption[] = [
        { optionId: "session", kind: "allow_always", name: `Allow ${covered} for this session` },
        { optionId: "permanent", kind: "allow_always", name: `Always allow ${covered}` },
      ];
      const answer = yield* editor.ask({ ...toolCallOf(approval), content }, [
        { optionId: "once", kind: "allow_once", name: "Allow once" },
        ...(rules.length > 0 ? lasting : []),
        { optionId: "deny", kind: "reject_once", name: "Deny" },
      ]);
      return {
        decision: answer === "once" || answer === "session" || answer === "permanent" ? answer : "deny",
      } as const;
    }, oneAtATime),

    choose: Effect.fnUntraced(function* ({ title, blocks = [], options }) {
      if (!editor.attached() || options.length === 0) return undefined;
      const content = blocks.flatMap((display) => contentOf(display, editor.resolve));
      const answer = yield* editor.ask(
        { toolCallId: crypto.randomUUID(), title: spelledOut(title), kind: "other", status: "completed", content },
        [
          ...options.map(
            ({ label }, index) => ({ optionId: String(index), kind: "allow_once", name: spelledOut(label) }) as const,
          ),
          { optionId: "cancel", kind: "reject_once", name: "Cancel" },
        ],
      );
      return options[Number(answer)]?.value;
    }, oneAtATime),

    input: () => Effect.undefined,
  };
}
