import { Context, Effect, Layer } from "effect";
import type { Access } from "../../domain/access";
import type { Draft } from "../../domain/entry";
import { ToolError } from "../../domain/errors";
import { smallText } from "../../host/quiet-reads";
import { Config } from "../config/config";
import { Project } from "../project/project";
import { mapTexts, Placeholders } from "./placeholders";
import { SecretFiles } from "./secret-files";
import { secretsIn, type Variable, variablesIn } from "./secret-values";

interface KnownSecrets {
  hide(text: string): string;
  /** Input and results get placeholders. What a model wrote stays as it is. */
  hideIn<D extends Draft>(draft: D): D;
  /** The arguments to run a call with. It fails if a placeholder would go anywhere but back into its own file. */
  restore<A>(args: A, accesses: readonly Access[]): Effect.Effect<A, ToolError>;
  /** Whether a link with a secret file's name, such as `.env`, is known to lead to this real path. */
  isLinkedSecret(path: string): boolean;
}

/** Keeps known secrets from the model and from all that is stored. Without `secretsLayer`, it knows of none. */
export const Secrets = Context.Reference<KnownSecrets>("bettercode/services/secrets/Secrets", {
  defaultValue: () => ({
    hide: (text) => text,
    hideIn: (draft) => draft,
    restore: Effect.succeed,
    isLinkedSecret: () => false,
  }),
});

export const secretsLayer = Layer.effect(
  Secrets,
  Effect.gen(function* () {
    const config = yield* Config;
    const files = new SecretFiles((yield* Project).root);
    const known = new Placeholders();

    function learn(variables: readonly Variable[]): void {
      for (const variable of variables) for (const secret of secretsIn(variable)) known.add(variable[0], secret);
    }
    function refresh(): void {
      learn(files.changed().flatMap(variablesIn));
      for (const key of config.keys()) known.add("provider_key", key);
    }
    learn(Object.entries(process.env).map(([name, value = ""]) => [name, value]));

    return {
      isLinkedSecret: (path) => files.isLinkTarget(path),
      hide(text) {
        refresh();
        return known.hide(text);
      },
      hideIn(draft) {
        const entry: Draft = draft;
        if (entry.type !== "user" && entry.type !== "note" && entry.type !== "tool_result") return draft;
        // The search waits until a file can have been read, to keep it off the way to the first request.
        if (entry.type === "user" ? entry.attached : entry.type === "note" && entry.kind === "shell") files.search();
        refresh();
        return known.size === 0 ? draft : mapTexts(draft, (text) => known.hide(text));
      },
      restore(args, accesses) {
        files.search();
        for (const access of accesses) {
          if ("path" in access) files.notice(access.path, false);
          if ("link" in access && access.link) files.notice(access.link, true);
        }
        refresh();
        if (known.size === 0 || accesses.every(({ kind }) => kind === "read")) return Effect.succeed(args);

        const belongs = (value: string): boolean =>
          accesses.every((one) => one.kind === "read" || (one.kind === "write" && smallText(one.path).includes(value)));
        let stray: string | undefined;
        const restored = mapTexts(args, (text) =>
          known.reveal(text, (placeholder, value) => void (belongs(value) || (stray = placeholder))),
        );
        if (!stray) return Effect.succeed(restored);
        const message = `${stray} stands for a secret. It can only be written back, by a file tool, to a file that holds it. Refer to its variable instead.`;
        return Effect.fail(new ToolError({ code: "SECRET_PLACEHOLDER", message }));
      },
    };
  }),
);
