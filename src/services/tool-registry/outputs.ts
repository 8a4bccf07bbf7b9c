import { writeFileSync } from "node:fs";
import { Context, Effect, Layer } from "effect";
import { headAndTail } from "../../domain/head-and-tail";
import { Project } from "../project/project";
import { Secrets } from "../secrets/secrets";
import { Session } from "../session/session";

/** The most characters of one result. A tool that pages keeps its pages under it. */
export const OUTPUT_LIMIT = 32_000;
/** What stays of a longer one. Errors and summaries come last. */
const KEPT = { head: 4000, tail: 8000 };

/** Keeps what tools return within bounds: past the limit, head and tail stay and the whole goes to a file. */
export class Outputs extends Context.Service<
  Outputs,
  {
    /** Text within the limit comes back as it is. */
    bound(text: string): string;
    /** Cuts a text that is near the limit or past it. `original` is what gets saved. */
    cut(text: string, original: string): string;
    /** The file's path as the model should write it, or nothing when the project cannot be written. */
    save(text: string): string | undefined;
  }
>()("bettercode/services/tool-registry/Outputs") {
  static readonly layer = Layer.effect(
    Outputs,
    Effect.gen(function* () {
      const project = yield* Project;
      const session = yield* Session;
      const secrets = yield* Secrets;

      function save(original: string): string | undefined {
        const text = secrets.hide(original);
        try {
          // Named by content, so that the same output makes the same result, and a resumed session overwrites nothing.
          const path = project.statePath("context", session.id, `${Bun.hash.xxHash64(text).toString(36)}.txt`);
          writeFileSync(path, text, { mode: 0o600 });
          return project.show(path);
        } catch {
          return undefined;
        }
      }

      function cut(whole: string, original: string): string {
        // Half a secret could not be recognised later.
        const text = secrets.hide(whole);
        if (text.length <= KEPT.head + KEPT.tail) return text;
        const { head, tail } = headAndTail(text, KEPT);
        const path = save(original);
        const where = path ? `full output: ${path}` : "the project is not writable, so they were not saved";
        return `${head}\n[${text.length - head.length - tail.length} characters left out; ${where}]\n${tail}`;
      }

      return { save, cut, bound: (text) => (text.length <= OUTPUT_LIMIT ? text : cut(text, text)) };
    }),
  );
}
