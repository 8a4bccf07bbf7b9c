import { Effect } from "effect";
import { notify } from "../frontend/events";
import { Project } from "../project/project";
import { Secrets } from "../secrets/secrets";
import { holdsPlaceholder } from "../secrets/placeholders";
import { Session } from "../session/session";
import { type Checks, MAX_INDEX_BYTES, MAX_INDEX_LINES, withinIndexLimits } from "./memo";
import { MemoryStore, type StoredMemo } from "./store";

export const openStore = Project.useSync((project) => new MemoryStore(project));

export const currentChecks = Effect.gen(function* () {
  const secrets = yield* Secrets;
  const checks: Checks = {
    typed: (yield* Session).entries().flatMap((entry) => (entry.type === "user" ? [entry.text] : [])),
    holdsKnownSecret: (text) => holdsPlaceholder(secrets.hide(text)),
  };
  return checks;
});

/** The index as the model sees it, and how many memories did not fit. The user's own come first. */
export function indexOf(memos: readonly StoredMemo[]): { readonly lines: string[]; readonly leftOut: number } {
  const ordered = memos.toSorted((a, b) => +(b.scope === "user") - +(a.scope === "user"));
  const lines = withinIndexLimits(
    ordered.map(({ name, scope, description }) => `- ${name} (${scope}): ${description}`),
  );
  return { lines, leftOut: memos.length - lines.length };
}

export const indexNote = Effect.fnUntraced(function* () {
  const { memos, problems } = yield* (yield* openStore).read;
  for (const problem of problems) yield* notify("warning", `A memory was passed over. ${problem}`);
  const { lines, leftOut } = indexOf(memos);
  if (leftOut > 0) {
    const limit = `${MAX_INDEX_LINES} lines or ${MAX_INDEX_BYTES / 1000} KB`;
    yield* notify(
      "warning",
      `The memory index is past ${limit}, so ${leftOut} entries are left out of it. See /memory.`,
    );
    lines.push(`(${leftOut} more: the tool lists them)`);
  }
  return lines.length > 0
    ? ["Memory from earlier sessions; the catalog tool memory reads one:", ...lines].join("\n")
    : "";
});
