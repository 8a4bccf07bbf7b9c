import { sep } from "node:path";

/**
 * One thing that a call touches. Permission, Plan Mode, snapshots and the scheduler know a call by these alone. A tool
 * gives paths as the model wrote them; the pipeline makes them real and absolute.
 */
export type Access =
  /** A folder stands for everything in it. */
  | { readonly kind: "read" | "write"; readonly path: string }
  /** One simple command. Unless it is `readOnly`, it may change anything. */
  | { readonly kind: "command"; readonly text: string; readonly readOnly: boolean }
  | { readonly kind: "network"; readonly host: string }
  /** Code that is not ours, such as an MCP tool. `target` is what rules match. */
  | { readonly kind: "external"; readonly target: string; readonly readOnly: boolean };

export const Access = {
  read: (path: string): Access => ({ kind: "read", path }),
  write: (path: string): Access => ({ kind: "write", path }),
  command: (text: string, readOnly = false): Access => ({ kind: "command", text, readOnly }),
  network: (host: string): Access => ({ kind: "network", host }),
  external: (target: string, readOnly = false): Access => ({ kind: "external", target, readOnly }),
};

/** Whether it can change files that it does not name. */
export function isUnbounded(access: Access): boolean {
  return "readOnly" in access && !access.readOnly;
}

export function mayChangeFiles(access: Access): boolean {
  return access.kind === "write" || isUnbounded(access);
}

/** Whether the order of two calls can matter. */
export function conflicts(first: readonly Access[], second: readonly Access[]): boolean {
  return first.some((a) => second.some((b) => disturbs(a, b) || disturbs(b, a)));
}

function disturbs(a: Access, b: Access): boolean {
  if (isUnbounded(a)) return true;
  if (a.kind !== "write" || b.kind === "network") return false;
  if (!("path" in b)) return true;
  // A disk may be blind to case, and a needless wait costs little.
  const [first, second] = [a.path.toLowerCase(), b.path.toLowerCase()];
  return isWithin(first, second) || isWithin(second, first);
}

/** Whether `path` is `folder` or lies in it. Both are absolute and normal. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
