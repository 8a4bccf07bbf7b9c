import { Effect } from "effect";
import { isWithin } from "../../domain/access";
import { readGit } from "../../host/git";
import type { ChangedFile } from "../../services/checkpoint/turn-changes";
import { Project } from "../../services/project/project";
import { Session } from "../../services/session/session";

/** The changed files that git ignores and that no file tool wrote. Most are what a build left. */
export const ignoredAmong = Effect.fnUntraced(function* (changed: readonly ChangedFile[]) {
  const { root } = yield* Project;
  const edits = (yield* Session)
    .entries()
    .flatMap((entry) => (entry.type === "tool_result" && entry.display?.kind === "diff" ? entry.callId : []));
  const byTool = new Set(edits);
  const paths = changed.flatMap(({ path, callId }) => (byTool.has(callId) || !isWithin(root, path) ? [] : path));
  if (paths.length === 0) return new Set<string>();
  return yield* readGit(root, ["check-ignore", "--stdin", "-z"], { input: paths.join("\0"), accept: [1] }).pipe(
    Effect.map(({ stdout }) => new Set(stdout.split("\0"))),
    Effect.orElseSucceed(() => new Set<string>()),
  );
});
