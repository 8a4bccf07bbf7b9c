import { Effect } from "effect";
import { UserError } from "../domain/errors";
import { powersOf } from "../services/config/trust-inventory";
import {
  changedSince,
  describePowers,
  forgetTrust,
  readTrust,
  recordOf,
  saveTrust,
} from "../services/config/trust-record";
import { Project } from "../services/project/project";
import { type CommandResult, says, type Subcommand } from "./command";

export const trust: Subcommand<Project> = {
  run: Effect.fnUntraced(function* (words) {
    const project = yield* Project;
    const action = words.join(" ");
    if (action === "revoke") {
      forgetTrust(project);
      return says(`${project.root} is no longer trusted.`);
    }
    if (action !== "" && action !== "show") {
      return yield* new UserError({ message: "Usage: bettercode trust [show|revoke]. Put a task in quotes." });
    }

    const powers = yield* powersOf(project);
    if (action === "") yield* saveTrust(project, recordOf(project, powers, true));
    const record = yield* readTrust(project);
    const changed = record ? changedSince(record, powers) : [];
    const trusted = record !== undefined && changed.length === 0;
    const text = trusted
      ? "Trusted, until one of these files or a script that it names changes. Language servers may run its code."
      : `Not trusted${changed.length > 0 ? `, since these are new or changed: ${changed.join(", ")}` : ""}. \`bettercode trust\` enables all this.`;
    const nothing = `${trusted ? "Trusted" : "Not trusted"}. Nothing here needs trust but language servers.`;
    return {
      panel: {
        title: project.root,
        blocks: [...describePowers(powers), { kind: "text", text: powers.length > 0 ? text : nothing }],
      },
      data: { trusted, files: powers.map(({ name }) => name), changed },
    } satisfies CommandResult;
  }),
};
