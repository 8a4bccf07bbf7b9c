import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { isAbsolute, join, relative, resolve } from "node:path";
import { Effect, type Scope } from "effect";
import { isWithin } from "../../domain/access";
import { messageOf, UserError } from "../../domain/errors";
import { realPath } from "../../host/paths";
import { type Places, REBUILT, whyLeftOut } from "../../services/checkpoint/left-out";

const MAX_FILES = 200_000;
const MAX_BYTES = 2 * 1024 ** 3;
/** Installed, and not built from the project's own code. */
const DEPENDENCIES = /^(\.?venv|Pods)$/;
const LEFT_OUT = /^\.(git|bettercode)$/;
const TOOL_CACHES = /^\.(cache|vite|vitest|tmp)/;

/** A copy of the project that lasts for the scope. Dependencies are linked, and build output is left out. */
export const scratchCopy = Effect.fnUntraced(function* (
  project: Places,
): Effect.fn.Return<string, UserError, Scope.Scope> {
  const { root } = project;
  const attempt = <A>(action: () => A): Effect.Effect<A, UserError> =>
    Effect.try({
      try: action,
      catch: (error) => new UserError({ message: `Cannot copy the project: ${messageOf(error)}.` }),
    });
  const copy = yield* Effect.acquireRelease(
    attempt(() => realPath(mkdtempSync(join(tmpdir(), "bettercode-prove-")))),
    (path) => Effect.promise(() => rm(path, { recursive: true, force: true }).catch(() => {})),
  );
  let [files, bytes] = [0, 0];

  /** A link into the project, such as a workspace package in `node_modules`, must lead into the copy. */
  function relink(from: string, to: string): void {
    const target = resolve(from, "..", readlinkSync(from));
    const inside = isWithin(root, target);
    symlinkSync(
      !inside ? target : isAbsolute(readlinkSync(from)) ? join(copy, relative(root, target)) : readlinkSync(from),
      to,
    );
  }

  /** Returns the folders that are still to be done. In one that is `linked`, each package is a link to the original. */
  function copyFolder(folder: string, linked: boolean): (readonly [string, boolean])[] {
    return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
      const { name } = entry;
      const [from, to] = [join(root, folder, name), join(copy, folder, name)];
      const descend = (asLinks: boolean): [string, boolean][] => (mkdirSync(to), [[join(folder, name), asLinks]]);
      if (from === copy || (linked ? TOOL_CACHES : LEFT_OUT).test(name)) return [];
      if (entry.isSymbolicLink()) relink(from, to);
      else if (entry.isDirectory()) {
        if (linked ? /^(@|\.bin$)/.test(name) : name === "node_modules") return descend(true);
        if (!linked && whyLeftOut(from, project) !== REBUILT) return descend(false);
        if (linked || DEPENDENCIES.test(name)) symlinkSync(from, to, "junction");
      } else if (entry.isFile()) {
        if (++files > MAX_FILES || (bytes += lstatSync(from).size) > MAX_BYTES) {
          throw new Error("it has over 200,000 files or 2 GB. Choose a smaller one with --project");
        }
        copyFileSync(from, to, constants.COPYFILE_FICLONE);
      }
      return [];
    });
  }

  const pending: (readonly [string, boolean])[] = [["", false]];
  for (const [folder, linked] of pending) {
    pending.push(...(yield* attempt(() => copyFolder(folder, linked))));
    yield* Effect.yieldNow;
  }
  return copy;
});
