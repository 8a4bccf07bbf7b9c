import { Effect } from "effect";
import { currentStatus } from "../agent/status";
import { cacheShare, formatCost, inputTokens } from "../domain/bill";
import { Config } from "../services/config/config";
import { Trust } from "../services/config/trust";
import { Launcher } from "../services/launcher/launcher";
import { Project } from "../services/project/project";
import { defineCommand } from "./command";

const count = (amount: number): string => amount.toLocaleString("en-US");
const percent = (share: number): string => `${Math.round(share * 100)}%`;

export const status = defineCommand({
  name: "status",
  aliases: ["st"],
  summary: "Show the model, modes, usage and what is in force",
  run: Effect.fnUntraced(function* () {
    const now = yield* currentStatus;
    const project = yield* Project;
    const { files } = yield* Config;
    const trusted = (yield* Trust).trusted();
    const { usage, requests } = now.bill;
    const sandbox = yield* (yield* Launcher).describe;
    const window = `${count(now.contextWindow)} tokens`;
    const fields: (readonly [string, string])[] = [
      ["Model", `${now.model} (${now.provider}${now.effort ? `, effort ${now.effort}` : ""})`],
      ["Mode", now.planning ? `${now.mode}, in Plan Mode` : now.mode],
      [
        "Context",
        now.contextTokens > 0 ? `${count(now.contextTokens)} of ${window}` : `nothing sent yet; a window of ${window}`,
      ],
      ["Tokens", `${count(inputTokens(usage))} in (${percent(cacheShare(usage))} cached), ${count(usage.output)} out`],
      ["Cost", `${formatCost(now.bill)} for ${requests} ${requests === 1 ? "request" : "requests"}`],
      ["Session", now.session],
      ["Project", `${project.root} (${trusted ? "trusted" : "not trusted"})`],
      ["Settings", files.map((file) => project.show(file)).join(", ") || "defaults"],
      ...sandbox,
      ["Tools", now.tools.join(", ")],
    ];
    return {
      panel: { title: "Status", blocks: [{ kind: "fields", fields }] },
      data: { ...now, project: project.root, trusted, sandbox },
    };
  }),
});
