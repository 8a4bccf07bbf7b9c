import { call, startWorld } from "../../support";

type Options = NonNullable<Parameters<typeof startWorld>[0]>;

export const read = (path: string, range = {}) => call("read_file", { path, ...range });
export const write = (path: string, content: string) => call("write_file", { path, content });
export const edit = (path: string, old_text: string, new_text: string) =>
  call("edit_file", { path, old_text, new_text });

/** A world whose model takes these steps, unasked, and is then done. */
export function worldOf(steps: any[], options: Options = {}) {
  return startWorld({ args: ["--permission-mode", "allow"], script: [...steps, "Done."], ...options });
}
