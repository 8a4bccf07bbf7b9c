import { Effect } from "effect";
import { oneLine } from "../../domain/plain-text";
import { Launcher } from "../../services/launcher/launcher";
import { withoutProgress } from "../cargo/messages";
import type { Connection } from "./connection";
import type { Document } from "./documents";
import { type Collector, type Findings, pull, type Pushes } from "./freshness";
import { serverError } from "./server-error";

/** The end of a check that was cancelled is followed within this time by the start of the next. */
const RESTART_MS = 80;
const CHECK = ["cargo", "check", "--workspace", "--all-targets", "--quiet", "--color=never"];

/**
 * rust-analyzer's own analysis misses errors, and cargo's come only after a save, for the whole workspace. A version
 * proves nothing here: only the end of a check that began after our save does.
 */
export const rustCollector = Effect.fnUntraced(function* (connection: Connection, pushes: Pushes, cwd: string) {
  const launcher = yield* Launcher;
  const running = new Set<string>();
  let status: { readonly quiescent?: boolean; readonly health?: string } = {};
  let begun = 0;
  connection.on<typeof status>("experimental/serverStatus", (latest) => (status = latest));
  connection.on<{ token: string; value: { kind: string } }>("$/progress", ({ token, value }) => {
    if (!`${token}`.startsWith("rust-analyzer/flycheck/")) return;
    if (value.kind === "end") running.delete(token);
    if (value.kind !== "begin") return;
    running.add(token);
    begun++;
  });

  /** Ends when a check later than the `earlier` ones has, or when the server has given up on the workspace. */
  const checked = Effect.fnUntraced(function* (earlier: number) {
    const isOver = (): boolean =>
      !!status.quiescent && (status.health === "error" || (begun > earlier && running.size === 0));
    for (let seen = -1; seen !== begun || !isOver();) {
      yield* connection.until(isOver);
      seen = begun;
      yield* Effect.sleep(RESTART_MS);
    }
  });

  /** The server is silent when a build script or a dependency fails. Its check has left cargo nothing to compile. */
  const confirmClean = Effect.gen(function* () {
    const run = launcher.run({ argv: CHECK, cwd });
    const { code, stderr } = yield* Effect.mapError(run, ({ message }) => serverError(message));
    const reason = withoutProgress(stderr.slice(Math.max(0, stderr.search(/^error/m))));
    if (code !== 0) return yield* serverError(`cargo check fails: ${oneLine(reason, 400)}`);
  });

  const collector: Collector = {
    loaded: checked(0),
    collect: Effect.fnUntraced(function* (wanted: readonly Document[], found: Findings) {
      const linked: Document[] = [];
      for (const document of wanted) {
        if (!(yield* pull(connection, document)).some(({ code }) => code === "unlinked-file")) linked.push(document);
      }
      const [saved] = linked;
      if (!saved) return yield* serverError("no crate includes the file");
      yield* connection.until(() => running.size === 0);
      const earlier = begun;
      connection.notify("textDocument/didSave", { textDocument: { uri: saved.uri } });
      yield* checked(earlier);

      const fromCargo = [...pushes].map(
        ([path, push]) => [path, push.diagnostics.filter(({ source }) => source !== "rust-analyzer")] as const,
      );
      const hasErrors = fromCargo.some(([, list]) => list.some(({ severity }) => severity === 1));
      if (!hasErrors || status.health === "error") yield* confirmClean;
      for (const { path } of linked) found.set(path, []);
      if (status.health !== "error") for (const [path, list] of fromCargo) found.set(path, list);
    }),
  };
  return collector;
});
