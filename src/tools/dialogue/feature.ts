import { Effect } from "effect";
import { Prompter } from "../../services/frontend/prompter";
import { Session } from "../../services/session/session";
import { ToolRegistry } from "../../services/tool-registry/tool-registry";

const tools = Effect.promise(() => import("./tools"));

/** `todo` and `ask_user`, in the catalog. A sub-agent reports to its parent, and so has neither. */
export const dialogueTools = Effect.gen(function* () {
  if ((yield* Session).child) return;
  const registry = yield* ToolRegistry;
  const prompter = yield* Prompter;
  yield* registry.add({ names: () => ["todo"], load: Effect.map(tools, ({ todo }) => [todo]) });
  yield* registry.add({
    names: () => ["ask_user"],
    available: () => prompter.present,
    load: Effect.map(tools, ({ askUser }) => [askUser]),
  });
});
