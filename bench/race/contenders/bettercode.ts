import { join } from "node:path";
import type { Protocol } from "../../../test/support/model-server";
import { CONTEXT_WINDOW, type Contender, DUMMY_KEY, MODEL } from "./contender";

export function bettercode(binary: string, protocol: Protocol): Contender {
  return {
    name: "bettercode",
    command: [binary],
    installed: [binary],

    launch({ home, serverUrl }) {
      const provider = {
        name: "race",
        protocol,
        model: MODEL,
        context_window: CONTEXT_WINDOW,
        base_url: protocol === "anthropic" ? serverUrl : `${serverUrl}/v1`,
        api_key: DUMMY_KEY,
        default: true,
      };
      const args = ["--config", join(home, "bettercode.yaml"), "--permission-mode", "allow"];
      return {
        files: { "bettercode.yaml": Bun.YAML.stringify({ providers: [provider] }, null, 2) },
        env: {},
        oneShot: (task) => [...args, task],
        interactive: args,
      };
    },

    toolCall(step) {
      switch (step.kind) {
        case "read":
          return { name: "read_file", input: { path: step.path } };
        case "search":
          return { name: "search_code", input: { pattern: step.pattern } };
        case "edit":
          return { name: "edit_file", input: { path: step.path, old_text: step.oldText, new_text: step.newText } };
        case "run":
          return { name: "run_command", input: { command: step.command } };
      }
    },
  };
}
