import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { ROOT } from "../../scripts/compile";
import { call, startWorld } from "../support";

type Options = NonNullable<Parameters<typeof startWorld>[0]>;

export const read = (path: string, range = {}) => call("read_file", { path, ...range });
export const write = (path: string, content: string) => call("write_file", { path, content });
export const edit = (path: string, old_text: string, new_text: string) =>
  call("edit_file", { path, old_text, new_text });

/** A world whose model takes these steps, unasked, and is then done. */
export function worldOf(steps: any[], options: Options = {}) {
  return startWorld({ args: ["--permission-mode", "allow"], script: [...steps, "Done."], ...options });
}

/** A call through the catalog, as a real server would let a model make it. */
export const use = (name: string, args: object = {}) => call("use_tool", { name, arguments: args });

/** Finds the toolchains and the installed language servers from a scratch home. */
export const TOOLCHAINS = {
  PATH: [join(ROOT, ".cache/bin"), join(ROOT, "node_modules/.bin"), process.env.PATH].join(delimiter),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  CARGO_NET_OFFLINE: "true",
  GOPROXY: "off",
};
