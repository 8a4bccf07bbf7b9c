import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { Effect } from "effect";
import { findUpward } from "../../host/paths";
import type { FileState } from "./file-state";
import { makePace } from "./pace";
import type { Unread } from "./scan";
import type { Store } from "./store";
import { childPath } from "./tree";

const loadGit = Effect.promise(() => import("../../host/git"));
const maxBytes = 256 * 1024 * 1024;

/** The commit that is checked out. Nothing without git, or before the first commit. */
export const headOf = Effect.fnUntraced(function* (root: string): Effect.fn.Return<string | undefined> {
  const top = findUpward(root, ".git");
  if (!top) return undefined;
  const { readGit } = yield* loadGit;
  // Two reads cost a hundredth of a process.
  const direct = Effect.try(() => {
    const head = readFileSync(join(top, ".git/HEAD"), "utf8").trim();
    return head.startsWith("ref: ") ? readFileSync(join(top, ".git", head.slice(5)), "utf8") : head;
  });
  const asked = Effect.map(readGit(root, ["rev-parse", "--verify", "HEAD"]), ({ stdout }) => stdout);
  return (yield* direct.pipe(
    Effect.catch(() => asked),
    Effect.orElseSucceed(() => undefined),
  ))?.trim();
});

/** Gives the files that git holds byte for byte the id of git's copy, so that they need not be read now. */
export const committedIds = Effect.fnUntraced(
  function* (root: string, files: readonly Unread[]) {
    if (!findUpward(root, ".git")) return;
    const { readGit } = yield* loadGit;
    const pace = makePace();
    const [listed, dirty] = yield* Effect.all(
      [
        readGit(root, ["ls-files", "-z", "-s", "-v", "--", ":(attr:!filter !ident !working-tree-encoding)"], {
          maxBytes,
        }),
        readGit(root, ["diff-files", "-z", "--name-only", "--relative"], { maxBytes }),
      ],
      { concurrency: 2 },
    );
    const changed = new Set(dirty.stdout.split("\0"));
    const wanted = new Map(files);
    const candidates: (readonly [id: string, node: Unread[1]])[] = [];
    // `H` leaves out what git was told not to look at.
    for (const [, id = "", name = ""] of listed.stdout.matchAll(/(?<=^|\0)H 100\d{3} ([\da-f]{40}) 0\t([^\0]+)/g)) {
      const node = changed.has(name) ? undefined : wanted.get(childPath(root, name.replaceAll("/", sep)));
      if (node) candidates.push([id, node]);
      if (candidates.length % 500 === 0 && pace.due()) yield* pace.rest;
    }
    // Converted line ends show in the size.
    const input = candidates.map(([id]) => `${id}\n`).join("");
    const { stdout } = yield* readGit(root, ["cat-file", "--buffer", "--batch-check=%(objectsize)"], {
      input,
      maxBytes,
    });
    const sizes = stdout.split("\n");
    for (const [index, [id, node]] of candidates.entries()) if (sizes[index] === `${node.size}`) node.id = id;
  },
  (work) => Effect.ignore(work),
);

const BATCH_BYTES = 16 * 1024 * 1024;

/** Copies from git the contents for which it stood in. What git has lost stays missing, and undo says so. */
export const copyFromGit = Effect.fnUntraced(
  function* (root: string, states: readonly FileState[], store: Store) {
    const missing = states.filter(({ id }) => /^[\da-f]/.test(id) && !store.has(id));
    while (missing.length > 0) {
      let [input, bytes] = ["", 0];
      for (let next; bytes < BATCH_BYTES && (next = missing.pop()); bytes += next.size + 100) input += `${next.id}\n`;
      const { readGit } = yield* loadGit;
      const args = ["cat-file", "--buffer", "--batch=%(objectsize)"];
      const output = Buffer.from((yield* readGit(root, args, { input, maxBytes })).stdoutBytes);
      for (let at = 0, end; (end = output.indexOf(0x0a, at)) >= 0;) {
        const size = Number(output.toString("latin1", at, end));
        at = end + 1;
        if (Number.isNaN(size)) continue;
        store.keep(output.subarray(at, at + size));
        at += size + 1;
      }
    }
  },
  (work) => Effect.ignore(work),
);
