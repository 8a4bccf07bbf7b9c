import { Effect, Schema } from "effect";
import { ToolError } from "../../domain/errors";
import { defineTool } from "../../domain/tool";
import { currentChecks, openStore } from "./keeping";
import { memoOf, Proposal } from "./memo";

const refuse = (message: string): ToolError => new ToolError({ code: "INVALID_ARGUMENTS", message });

export const memoryTool = defineTool({
  name: "memory",
  description:
    "Remember across sessions. save when asked to remember: type project or reference takes name, description and body; for user or feedback (preferences), body must quote the user exactly. read and forget take name; read with none lists all.",
  parameters: Schema.Struct({
    action: Schema.Literals(["read", "save", "forget"]),
    ...Proposal.fields,
    type: Schema.optionalKey(Proposal.fields.type),
    body: Schema.optionalKey(Schema.String),
  }),
  touches: () => [],
  run: Effect.fnUntraced(
    function* ({ action, type = "project", body = "", ...named }) {
      const store = yield* openStore;
      if (action === "save") {
        const memo = memoOf({ type, body, ...named }, yield* currentChecks);
        if ("problem" in memo) return yield* refuse(memo.problem);
        yield* store.change([memo]);
        return { output: `Saved as ${memo.name}.`, metadata: { saved: memo.name } };
      }
      const { memos } = yield* store.read;
      if (action === "read" && !named.name) {
        return {
          output: memos.map(({ name, description }) => `${name}: ${description}`).join("\n") || "Nothing is saved.",
        };
      }
      const found = memos.filter(({ name }) => name === named.name);
      if (found.length === 0)
        return yield* refuse(`No memory is named "${named.name ?? ""}". read with no name lists them.`);
      if (action === "read") return { output: found.map((memo) => memo.body).join("\n\n") };
      yield* store.change([], found);
      return { output: "Forgotten, and archived." };
    },
    Effect.catchTag("UserError", ({ message }) => Effect.fail(new ToolError({ code: "EXECUTION_ERROR", message }))),
  ),
});
