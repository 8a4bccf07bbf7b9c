import { Schema } from "effect";
import { Access } from "../../domain/access";
import { lazy } from "../../domain/lazy";
import { defineTool, type Tool } from "../../domain/tool";
import type { Config } from "../../services/config/config";
import type { Permission } from "../../services/permission/permission";
import type { Project } from "../../services/project/project";
import type { SeenFiles } from "../../services/project/seen-files";
import type { Provider } from "../../services/provider/provider";
import type { Session } from "../../services/session/session";
import { splitGlob } from "./glob";

const { String: Text, Int, Boolean: Flag, optionalKey: optional, Struct } = Schema;

const Read = Struct({ path: Text, offset: optional(Int), limit: optional(Int) });
const Edit = Struct({ path: Text, old_text: Text, new_text: Text, replace_all: optional(Flag) });
const Write = Struct({ path: Text, content: Text });
const Search = Struct({ pattern: Text, path: optional(Text), glob: optional(Text), literal: optional(Flag) });
const Find = Struct({ pattern: Text });

export type ReadArguments = typeof Read.Type;
export type EditArguments = typeof Edit.Type;
export type WriteArguments = typeof Write.Type;
export type SearchArguments = typeof Search.Type;
export type FindArguments = typeof Find.Type;

/** These are declared in the first request, so the code behind them waits for its first call. */
export const FILE_TOOLS: readonly Tool<Config | Permission | Project | Provider | SeenFiles | Session>[] = [
  defineTool({
    name: "read_file",
    description: "Read numbered lines (offset is the first), an image, or a folder.",
    parameters: Read,
    touches: ({ path }) => [Access.read(path)],
    run: lazy(async () => (await import("./read")).readFile),
  }),
  defineTool({
    name: "edit_file",
    description: "Replace old_text, quoted exactly and without line numbers. It must be unique unless replace_all.",
    parameters: Edit,
    // A miss quotes the file.
    touches: ({ path }) => [Access.write(path), Access.read(path)],
    preview: lazy(async () => (await import("./change")).previewEdit),
    run: lazy(async () => (await import("./change")).editFile),
  }),
  defineTool({
    name: "write_file",
    description: "Create a file, or overwrite one you have read.",
    parameters: Write,
    touches: ({ path }) => [Access.write(path)],
    preview: lazy(async () => (await import("./change")).previewWrite),
    run: lazy(async () => (await import("./change")).writeFile),
  }),
  defineTool({
    name: "search_code",
    description: "Search file contents by regex (ripgrep); (?i) ignores case.",
    parameters: Search,
    touches: ({ path }) => [Access.read(path ?? ".")],
    run: lazy(async () => (await import("./search")).searchCode),
  }),
  defineTool({
    name: "find_files",
    description: "List files by glob, such as src/**/*.py.",
    parameters: Find,
    touches: ({ pattern }) => [Access.list(splitGlob(pattern).folder)],
    run: lazy(async () => (await import("./find")).findFiles),
  }),
];
