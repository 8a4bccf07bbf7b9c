import { join } from "node:path";
import type { ToolCall } from "../../../test/support/model-server";
import { CONTEXT_WINDOW, type Contender, DUMMY_KEY, ripgrep, shellQuote } from "./contender";
import { installedPath, PLATFORM } from "./packages";

const platformPackage = installedPath("codex", `@openai/codex-${PLATFORM}`);
const target = `${process.arch === "arm64" ? "aarch64" : "x86_64"}-unknown-linux-musl`;

export const codex: Contender = {
  name: "codex",
  command: [join(platformPackage, "vendor", target, "bin/codex")],
  installed: [platformPackage],

  launch: ({ project, serverUrl }) => ({
    files: {
      ".codex/config.toml": `
model_provider = "race"
model_context_window = ${CONTEXT_WINDOW}
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.api_key_model_discovery = false
features.daemon_updates = false
features.remote_plugin = false

[model_providers.race]
name = "race"
base_url = "${serverUrl}/v1"
env_key = "RACE_API_KEY"
wire_api = "responses"

[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`,
    },
    env: { RACE_API_KEY: DUMMY_KEY },
    oneShot: (task) => ["exec", task],
    interactive: ["--no-daemon"],
  }),

  toolCall(step) {
    switch (step.kind) {
      case "read":
        return shell(`cat ${shellQuote(step.path)}`);
      case "search":
        return shell(ripgrep(step.pattern));
      case "edit": {
        const hunk = [step.oldText.replace(/^/gm, "-"), step.newText.replace(/^/gm, "+")];
        const patch = ["*** Begin Patch", `*** Update File: ${step.path}`, "@@", ...hunk, "*** End Patch"];
        return script(`text(await tools.apply_patch(${JSON.stringify(patch.join("\n"))}))`);
      }
      case "run":
        return shell(step.command);
    }
  },
};

/** Codex offers its default model one tool, `exec`, whose JavaScript input calls the others. */
function script(source: string): ToolCall {
  return { name: "exec", input: source, freeform: true };
}

function shell(cmd: string): ToolCall {
  return script(`text((await tools.exec_command(${JSON.stringify({ cmd })})).output)`);
}
