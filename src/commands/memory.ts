import { Effect } from "effect";
import type { Display } from "../domain/display";
import { localDate } from "../domain/local-date";
import { Config } from "../services/config/config";
import { governanceOf } from "../services/memory/governor";
import { indexOf, openStore } from "../services/memory/keeping";
import type { Scope } from "../services/memory/memo";
import { defineCommand } from "./command";

export const memory = defineCommand({
  name: "memory",
  aliases: ["m"],
  summary: "Show what is remembered across sessions",
  details: "Ask the agent to remember or forget something, or edit the files yourself.",
  run: Effect.fnUntraced(function* () {
    const { enabled, extract } = (yield* Config).settings.memory;
    const store = yield* openStore;
    const { memos, problems } = yield* store.read;
    const { lastRun, runs } = yield* governanceOf(store, memos);
    const { leftOut } = indexOf(memos);
    const held = (scope: Scope): string =>
      `${memos.filter((memo) => memo.scope === scope).length} in ${store.folder(scope)}`;
    const fields: [string, string][] = [
      ["User", held("user")],
      ["Project", held("project")],
      ["Extraction", enabled ? (extract ? "on" : "off") : "off, as is all memory"],
      ["Tidied", runs > 0 ? `${runs} times, last on ${localDate(lastRun)}` : "never"],
      ["Index", leftOut > 0 ? `cut: ${leftOut} left out` : "whole"],
    ];
    const rows = memos.map(({ name, type, description }) => [name, type, description]);
    const blocks: Display[] = [{ kind: "fields", fields }];
    if (rows.length > 0) blocks.push({ kind: "table", columns: ["name", "type", "description"], rows });
    blocks.push(...problems.map((text): Display => ({ kind: "text", tone: "warning", text })));
    return { panel: { title: "Memory", blocks }, data: { memos, lastRun, runs, leftOut } };
  }),
});
