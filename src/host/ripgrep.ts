import { dirname, join, resolve } from "node:path";
import { Effect } from "effect";
import { findUpward } from "./paths";
import { follow, spawn, SpawnError } from "./process";
import { unpacked } from "./unpack";

/** The bundler knows the target, so it keeps one branch and embeds one program. */
function embedded(): Promise<{ readonly default: string }> {
  if (process.platform === "win32") {
    if (process.arch === "arm64") return import("@vscode/ripgrep-win32-arm64/bin/rg.exe", { with: { type: "file" } });
    else return import("@vscode/ripgrep-win32-x64/bin/rg.exe", { with: { type: "file" } });
  } else if (process.platform === "darwin") {
    if (process.arch === "arm64") return import("@vscode/ripgrep-darwin-arm64/bin/rg", { with: { type: "file" } });
    else return import("@vscode/ripgrep-darwin-x64/bin/rg", { with: { type: "file" } });
  } else if (process.arch === "arm64") return import("@vscode/ripgrep-linux-arm64/bin/rg", { with: { type: "file" } });
  else return import("@vscode/ripgrep-linux-x64/bin/rg", { with: { type: "file" } });
}

export interface Walk {
  readonly cwd: string;
  /** Folders to pass over besides those in ignore files, in `.gitignore` syntax. */
  readonly skip: readonly string[];
  /** Where to start, if not at `cwd`. */
  readonly paths?: readonly string[] | undefined;
}

const MAX_COMPLAINT = 2000;
/** Lower exit codes tell whether anything matched. A higher one is a crash or a signal. */
const COMPLAINED = 2;
/** Git's index of some 500 files. One thread is through so few before several have started and stopped. */
const SMALL_INDEX_BYTES = 48 * 1024;
const IGNORE_FILES = [".gitignore", ".ignore", ".rgignore"];
/** With fewer, the thread that prints a listing sleeps and wakes for nearly every name. */
const MIN_LISTERS = 3;

function walkOptions({ cwd, skip, paths }: Walk, isListing: boolean): string[] {
  const top = findUpward(resolve(cwd, paths?.[0] ?? "."), ".git");
  const isWhole = !paths && (top ?? cwd) === cwd;
  const indexBytes = isWhole ? Bun.file(join(cwd, ".git", "index")).size : 0;
  const isSmall = indexBytes > 0 && indexBytes < SMALL_INDEX_BYTES;
  return [
    "--no-config",
    "--hidden",
    "--no-ignore-messages",
    // In a repository, this would let in the `.gitignore` files above it, such as one with `*` in the home folder.
    !top && "--no-require-git",
    // Even with no such file above, ripgrep would make an absolute path of every name to test it.
    isWhole && !IGNORE_FILES.some((name) => findUpward(dirname(cwd), name)) && "--no-ignore-parent",
    isSmall ? "--threads=1" : isListing && navigator.hardwareConcurrency < MIN_LISTERS && `--threads=${MIN_LISTERS}`,
    process.platform === "win32" && "--path-separator=/",
    "--glob=!.git",
    ...skip.map((folder) => folder !== ".git" && `--glob=!${folder.replace(/\/$/, "")}/`),
  ].filter((option) => option !== false);
}

/**
 * Runs ripgrep over hidden files too, and with `/` in the paths it prints. `take` gets its output in pieces that end
 * with a whole record, and answers whether it wants more. Ends with the errors that ripgrep reported, if any, and fails
 * if it did not get to its end.
 */
export const ripgrep = Effect.fnUntraced(function* (
  walk: Walk,
  args: readonly string[],
  terminator: "\n" | "\0",
  take: (records: string) => boolean,
) {
  const { default: program } = yield* Effect.promise(embedded);
  const argv = [
    unpacked(program),
    ...walkOptions(walk, args.includes("--files")),
    ...args,
    "--",
    ...(walk.paths ?? []),
  ];
  const child = yield* spawn({ argv, cwd: walk.cwd, childless: true });

  const decoder = new TextDecoder();
  const enough = Promise.withResolvers<undefined>();
  let [rest, complaint, wanted] = ["", "", true];
  const { closed } = yield* follow(child, (chunk, stream) => {
    if (stream === "stderr") return void (complaint = (complaint + Buffer.from(chunk)).slice(0, MAX_COMPLAINT));
    if (!wanted) return;
    const text = decoder.decode(chunk, { stream: true });
    const end = text.lastIndexOf(terminator) + 1;
    if (end === 0) return void (rest += text);
    wanted = take(rest + text.slice(0, end));
    rest = text.slice(end);
    if (!wanted) enough.resolve(undefined);
  });
  const code = yield* Effect.race(
    Effect.andThen(closed, child.exited),
    Effect.promise(() => enough.promise),
  );
  if (code === undefined || code < COMPLAINED) return "";
  if (code === COMPLAINED) return complaint.trim();
  return yield* new SpawnError({
    message: `ripgrep broke off with exit code ${code}. ${complaint}`.trim(),
    missing: false,
  });
}, Effect.scoped);

/** The paths that ripgrep lists for these arguments, relative to `cwd` and in no order. */
export function listPaths(walk: Walk, args: readonly string[], limit = 1_000_000): Effect.Effect<string[], SpawnError> {
  return Effect.suspend(() => {
    const files: string[] = [];
    const listed = ripgrep(walk, ["--null", ...args], "\0", (records) => {
      for (const file of records.split("\0")) if (file) files.push(file);
      return files.length < limit;
    });
    return Effect.as(listed, files);
  });
}

/** The files under `cwd` that are not ignored. `args` may narrow them. */
export function listFiles(
  walk: Walk,
  args: readonly string[] = [],
  limit?: number,
): Effect.Effect<string[], SpawnError> {
  return listPaths(walk, ["--files", ...args], limit);
}
