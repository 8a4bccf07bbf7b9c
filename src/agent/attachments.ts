import { existsSync } from "node:fs";
import { Effect, Result } from "effect";
import type { Image, UserEntry } from "../domain/entries/messages";
import { listFiles } from "../host/ripgrep";
import { notify } from "../services/frontend/events";
import { Permission } from "../services/permission/permission";
import { Project } from "../services/project/project";
import { readFile } from "../tools/files/read";
import { projectWalk } from "../tools/files/walk";

export type Attachments = Pick<UserEntry, "attached" | "images">;

/** It looks ahead, since `@a.ts和@b.ts` holds two. */
const MENTION = /(?<![\w.@/])@(?="([^"\n]{1,512})"|([^\s"]{1,512}))/g;
const MAX_ATTACHED = 20;
const MAX_LISTED = 200_000;

export const attachable = Effect.flatMap(projectWalk, (walk) =>
  Effect.orElseSucceed(listFiles(walk, [], MAX_LISTED), () => []),
);

/** Punctuation and Chinese follow a path with no space, so a mention may end wherever those begin. Longest first. */
function readings(word: string): string[] {
  const ends = [...word.matchAll(/(?<=[!-~])[^!-~]|[^\p{L}\p{N}_/.-]|\.+$/gu)].map(({ index }) => index);
  return [word, ...ends.reverse().map((end) => word.slice(0, end))].filter(Boolean);
}

/**
 * The files, folders and images that `@` names in what the user typed, as `read_file` would give them. A mention of
 * something that does not exist is only text. Never pass text that was piped or pasted in: it is not the user's word.
 */
export const attachments = Effect.fnUntraced(function* (typed: string) {
  const project = yield* Project;
  const permission = yield* Permission;
  const paths = new Set<string>();
  for (const [, quoted, word = ""] of typed.matchAll(MENTION)) {
    const path = (quoted ? [quoted] : readings(word))
      .map((name) => project.resolve(name))
      .find((one) => existsSync(one));
    if (path) paths.add(path);
  }

  const texts: string[] = [];
  const images: Image[] = [];
  for (const path of paths) {
    const label = project.show(path);
    const read =
      texts.length >= MAX_ATTACHED
        ? Result.fail({ message: `A message takes ${MAX_ATTACHED} files.` })
        : permission.mayReveal(path)
          ? yield* Effect.result(readFile({ path }))
          : Result.fail({ message: "It is a secret file, or a rule denies reading it." });
    if (read._tag === "Failure") yield* notify("warning", `@${label} is not attached. ${read.failure.message}`);
    else {
      texts.push(`<file path=${JSON.stringify(label)}>\n${read.success.output}\n</file>`);
      images.push(...(read.success.images ?? []));
    }
  }
  const result: Attachments = { attached: texts.join("\n") || undefined, images: images[0] && images };
  return result;
});
