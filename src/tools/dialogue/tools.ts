import { Effect, Schema } from "effect";
import { ToolError } from "../../domain/errors";
import { defineTool } from "../../domain/tool";
import { Prompter } from "../../services/frontend/prompter";

const MAX_ITEMS = 100;
const MAX_OPTIONS = 9;
/** The longest delay that a timer takes. */
const NO_LIMIT_MS = 2 ** 31 - 1;

const Item = Schema.Struct({
  text: Schema.NonEmptyString,
  state: Schema.optionalKey(Schema.Literals(["open", "active", "done"])),
});

export const todo = defineTool({
  name: "todo",
  description: "Show the user your plan for a task of several steps. Send the whole list each time.",
  parameters: Schema.Struct({ items: Schema.Array(Item).check(Schema.isMaxLength(MAX_ITEMS)) }),
  touches: () => [],
  run: ({ items }) =>
    Effect.succeed({
      output: `${items.filter(({ state }) => state === "done").length} of ${items.length} done.`,
      display: { kind: "todo", items: items.map(({ text, state = "open" }) => ({ text, state })) },
    }),
});

export const askUser = defineTool({
  name: "ask_user",
  description: "Ask the user one question that only they can settle. They pick an option or type an answer.",
  parameters: Schema.Struct({
    question: Schema.NonEmptyString,
    options: Schema.optionalKey(Schema.Array(Schema.NonEmptyString).check(Schema.isMaxLength(MAX_OPTIONS))),
  }),
  timeoutMs: () => NO_LIMIT_MS,
  touches: () => [],
  run: Effect.fnUntraced(function* ({ question, options = [] }) {
    const prompter = yield* Prompter;
    if (!prompter.present) {
      return yield* new ToolError({ code: "TOOL_UNAVAILABLE", message: "Nobody can be asked. Decide, and say so." });
    }
    const choices = options.map((label) => ({ value: label, label }));
    const answer = yield* prompter.choose({ title: question, options: choices, freeText: true });
    const reply = answer ?? "(no answer)";
    return {
      output: answer === undefined ? "The user did not answer." : `The user answered: ${answer}`,
      display: {
        kind: "fields",
        fields: [
          ["Asked", question],
          ["Answer", reply],
        ],
      },
    } as const;
  }),
});
