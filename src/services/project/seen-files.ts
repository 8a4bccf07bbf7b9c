import { Context, Effect, Layer } from "effect";
import { liveEntries, type Transcript } from "../../domain/transcript";
import { Session } from "../session/session";

/** Which version of each file one agent knows. It comes from the log, so it follows a resume and a rewind. */
export class SeenFiles extends Context.Service<
  SeenFiles,
  {
    /** By real path. Versions are those of `host/file-version.ts`. */
    version(path: string): string | undefined;
    /** Does nothing without a version. */
    record(path: string, version: string | undefined): Effect.Effect<void>;
  }
>()("bettercode/services/project/SeenFiles") {
  static readonly layer = Layer.effect(
    SeenFiles,
    Session.useSync((session) => {
      let versions = new Map<string, string>();
      let foldedFor: Transcript | undefined;

      // A rewind makes a new transcript.
      function current(): Map<string, string> {
        if (foldedFor === session.transcript()) return versions;
        foldedFor = session.transcript();
        const seen = liveEntries(session.entries()).filter((entry) => entry.type === "seen");
        return (versions = new Map(seen.map(({ path, version }) => [path, version])));
      }

      return {
        version: (path) => current().get(path),
        record: (path, version) =>
          Effect.suspend(() => {
            if (version === undefined || current().get(path) === version) return Effect.void;
            versions.set(path, version);
            return session.append({ type: "seen", path, version });
          }),
      };
    }),
  );
}
