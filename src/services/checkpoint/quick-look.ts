import { Effect } from "effect";
import type { StillSame } from "../../host/quick-stat";
import { childPath, type Node } from "./tree";

/** Past this many entries, the quicker way to look at them pays for its loading, and a second thread for its 25 MB. */
const [WORTH_NATIVE, WORTH_THREAD] = [2000, 10_000];

/** Starts to find what is unchanged in a large tree. Nothing for a small one, or where the system has no quicker way. */
export const quickLook = Effect.fnUntraced(function* (
  root: string,
  tree: Node,
): Effect.fn.Return<StillSame | undefined> {
  const folders = new Map([[tree.children ?? [], root]]);
  let entries = 0;
  for (const [children, path] of folders) {
    entries += children.length;
    for (const child of children) if (child.children) folders.set(child.children, childPath(path, child.name));
  }
  if (entries <= WORTH_NATIVE) return undefined;
  const native = yield* Effect.promise(() => import("../../host/quick-stat").catch(() => undefined));
  return native?.beginLook(folders, entries > WORTH_THREAD);
});
