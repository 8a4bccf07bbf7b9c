import { Effect } from "effect";
import { tasksIn } from "../agent/subagents/task-log";
import type { Display } from "../domain/display";
import { UserError } from "../domain/errors";
import { oneLine } from "../domain/plain-text";
import { liveEntries } from "../domain/transcript";
import { Checkpoints } from "../services/checkpoint/checkpoints";
import { netChanges } from "../services/checkpoint/journal";
import { keptSince } from "../services/checkpoint/trim";
import { isAboutFile, sessionChanges } from "../services/checkpoint/turn-changes";
import { Prompter } from "../services/frontend/prompter";
import { Session } from "../services/session/session";
import { type CommandResult, defineCommand, says } from "./command";
import { type OnClash, takeBack } from "./take-back";

const MAX_OFFERED = 100;

const SCOPES = [
  { value: "both", label: "Files and conversation" },
  { value: "conversation", label: "Conversation only", detail: "the files stay as they are" },
  { value: "files", label: "Files only", detail: "the model is told" },
];

export const rewind = defineCommand({
  name: "rewind",
  usage: "[N] [both|files|conversation]",
  summary: "Go back to before one of your messages",
  details: "N counts your messages from the start of the session. `force` or `keep` settles clashes, as for /undo.",
  needsIdle: true,
  run: Effect.fnUntraced(function* (args) {
    const session = yield* Session;
    const prompter = yield* Prompter;
    const checkpoints = yield* Checkpoints;
    const parsed = /^(\d*)\s*(both|files|conversation|)\s*(force|keep|)$/.exec(args.toLowerCase());
    if (!parsed) return yield* new UserError({ message: "Write /rewind, or for example /rewind 2 files." });
    const messages = liveEntries(session.entries()).filter((entry) => entry.type === "user");
    if (messages.length === 0) return says("There is nothing to rewind.");

    const recorded = (yield* checkpoints.use(({ store }) => Effect.sync(() => sessionChanges(store, session)))) ?? [];
    const since = (time: number): typeof recorded => recorded.filter((change) => change.time >= time);
    const options = [...messages.entries()].slice(-MAX_OFFERED).map(([index, { text, time }]) => {
      const count = netChanges(since(time)).filter(isAboutFile).length;
      const detail = count === 0 ? "no file changed since" : `${count} ${count === 1 ? "file" : "files"} changed since`;
      return { value: `${index + 1}`, label: oneLine(text, 60), detail };
    });
    if (!parsed[1] && !prompter.present) {
      const rows = options.map(({ value, label, detail }) => [value, label, detail]);
      const table: Display = { kind: "table", columns: ["N", "Message", "Files"], rows };
      return { panel: { title: "Go back with /rewind N", blocks: [table] } };
    }

    const number = parsed[1] || (yield* prompter.choose({ title: "Go back to before", options: options.toReversed() }));
    if (!number) return says("Nothing was changed.");
    const message = messages[Number(number) - 1];
    if (!message) return yield* new UserError({ message: `N must be from 1 to ${messages.length}.` });
    const runs = [...tasksIn(session.entries()).values()].filter(({ end, agent }) => !end && !agent.member);
    const older = tasksIn(session.entries().filter(({ seq }) => seq < message.seq));
    const id = runs.find(({ agent }) => !older.has(agent.id))?.agent.id;
    if (id) {
      const text = `Task ${id} began after that message and still runs. Wait for it, or end it with /tasks ${id} stop.`;
      return yield* new UserError({ message: text });
    }
    const changes = since(message.time);
    const hasFiles = netChanges(changes).length > 0;
    const asks = !parsed[2] && hasFiles && prompter.present;
    const scope = asks ? yield* prompter.choose({ title: "Rewind what?", options: SCOPES }) : parsed[2] || "both";
    if (!scope) return says("Nothing was changed.");

    const horizon = (yield* checkpoints.use(({ store }) => Effect.sync(() => keptSince(store)))) ?? 0;
    if (scope !== "conversation" && message.time < horizon) {
      const text = `The snapshots from that far back were dropped to save space. /rewind ${number} conversation still works.`;
      return yield* new UserError({ message: text });
    }

    const files =
      scope !== "conversation" && hasFiles
        ? yield* checkpoints.use((recorder) =>
            takeBack(recorder, changes, "rewind", parsed[3] as OnClash, { title: message.text, session: session.id }),
          )
        : undefined;
    if (scope === "files" || files?.cancelled) return files ?? says("No file was changed since.");
    yield* session.append({ type: "rewind", to: message.seq });
    const said: Display = { kind: "text", text: `The conversation is back to before this message:\n${message.text}` };
    const panel = { title: files?.panel?.title ?? "", blocks: [...(files?.panel?.blocks ?? []), said] };
    return { ...files, panel, draft: message.text } satisfies CommandResult;
  }),
});
