import { lstatSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import { Context, Effect, Layer } from "effect";
import { isWithin } from "../../domain/access";
import { UserError } from "../../domain/errors";
import { writeAtomically } from "../../host/atomic-write";
import { findUpward, realPath } from "../../host/paths";

/** Settings, skills and roles are for sharing, so only our own state is listed. */
const IGNORED_STATE = ["/.gitignore", "/context/", "/logs/", "/memory/", "/worktrees/", "/*.jsonl", "/*.local.yaml"];

interface Places {
  /** Real and absolute, like every path here. */
  readonly root: string;
  /** Where the user started us. */
  readonly cwd: string;
  readonly home: string;
  /** `~/.bettercode` */
  readonly userFolder: string;
  /** `<root>/.bettercode`, which may not exist. */
  readonly projectFolder: string;
  /** Names this project among others under `userFolder`. */
  readonly key: string;
  /** The real path of what the model or the user wrote, taken from the root. */
  resolve(path: string): string;
  /** The short form of a real path: relative when it is in the project, with forward slashes. */
  show(path: string): string;
  /** A path under `projectFolder` whose folder now exists and is hidden from git. Throws if it cannot be made. */
  statePath(...parts: string[]): string;
}

/** Where things are. An agent in a worktree has its own. */
export class Project extends Context.Service<Project, Places>()("bettercode/services/project/Project") {
  static layer(folder: string | undefined): Layer.Layer<Project, UserError> {
    return Layer.effect(
      Project,
      Effect.suspend(() => {
        const cwd = realPath(resolve(folder ?? "."));
        if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
          return Effect.fail(new UserError({ message: `${folder} is not a folder. Check --project.` }));
        }
        return Effect.succeed(placesAt(folder === undefined ? (findUpward(cwd, ".git") ?? cwd) : cwd, cwd));
      }),
    );
  }
}

export function placesAt(root: string, cwd = root): Places {
  const home = realPath(homedir());
  const projectFolder = join(root, ".bettercode");
  const name = root.slice(root.lastIndexOf(sep) + 1).replace(/[^\p{L}\p{N}._-]+/gu, "-");
  return {
    root,
    cwd,
    home,
    userFolder: join(home, ".bettercode"),
    projectFolder,
    key: `${name.slice(0, 40)}-${Bun.hash.xxHash64(root).toString(36)}`,
    resolve: (path) => realPath(/^~([/\\]|$)/.test(path) ? join(home, path.slice(1)) : resolve(root, path)),
    show: (path) => (isWithin(root, path) ? relative(root, path) || "." : path).replaceAll(sep, "/"),
    statePath(...parts) {
      const path = join(projectFolder, ...parts);
      // A clone can ship links here, and our own writes pass no permission check.
      if (realPath(path) !== path) throw new Error(`${path} leads through a link. Remove the link.`);
      mkdirSync(dirname(path), { recursive: true });
      const ignoreFile = join(projectFolder, ".gitignore");
      if (!lstatSync(ignoreFile, { throwIfNoEntry: false }))
        writeAtomically(ignoreFile, `${IGNORED_STATE.join("\n")}\n`);
      return path;
    },
  };
}
