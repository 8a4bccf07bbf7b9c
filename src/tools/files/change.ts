import { existsSync } from "node:fs";
import { Effect, Semaphore } from "effect";
import { type Diff, diffOf } from "../../domain/diff";
import { ToolError } from "../../domain/errors";
import type { ToolOutput } from "../../domain/tool";
import { writeAtomically } from "../../host/atomic-write";
import { fileVersion } from "../../host/file-version";
import { attempt, encodeText, readText, type TextFile, UTF8 } from "../../host/text-file";
import { Config } from "../../services/config/config";
import { Project } from "../../services/project/project";
import { SeenFiles } from "../../services/project/seen-files";
import { recordWrite } from "./knowledge";
import { replaceText } from "./replace";
import type { EditArguments, WriteArguments } from "./tools";

/** A write that is worked out and not yet made. */
interface Change {
  readonly path: string;
  readonly bytes: Buffer;
  readonly diff: Diff;
  readonly output: string;
  /** The agent will know all of the new content. */
  readonly known: boolean;
}

const NO_FILE: TextFile = { text: "", encoding: UTF8, marked: false };

const planEdit = Effect.fnUntraced(function* (args: EditArguments) {
  const project = yield* Project;
  const path = project.resolve(args.path);
  const label = project.show(path);
  const known = (yield* SeenFiles).version(path) === fileVersion(path);
  const file = yield* readText(path, label);
  const { text, count, reindented } = yield* Effect.fromResult(replaceText(file.text, args));
  const how = `${count > 1 ? ` in ${count} places` : ""}${reindented ? ", keeping the file's indentation" : ""}`;
  const bytes = yield* encodeText(file, text);
  return { path, bytes, known, diff: diffOf(label, file.text, text), output: `Edited ${label}${how}` };
});

const planWrite = Effect.fnUntraced(function* ({ path: given, content }: WriteArguments) {
  const project = yield* Project;
  const path = project.resolve(given);
  const label = project.show(path);
  const limit = (yield* Config).settings.security.max_file_size;
  if (Buffer.byteLength(content) > limit) {
    const message = `The content is over ${limit} bytes (security.max_file_size). Split it into smaller files.`;
    return yield* new ToolError({ code: "FILE_TOO_LARGE", message });
  }
  if (/[/\\]$/.test(given)) {
    return yield* new ToolError({ code: "INVALID_ARGUMENTS", message: `${given} names a folder. Add a file name.` });
  }

  const file = existsSync(path) ? yield* readText(path, label) : NO_FILE;
  const seen = (yield* SeenFiles).version(path);
  if (file.text !== "" && seen !== fileVersion(path)) {
    return yield* seen === undefined
      ? new ToolError({ code: "FILE_NOT_READ", message: `${label} exists. Read it before you overwrite it.` })
      : new ToolError({ code: "FILE_CHANGED", message: `${label} has changed since you read it. Read it again.` });
  }

  // The model is never shown line ends or a byte order mark, so it cannot be meaning to change them.
  const isCrlf = file.text.includes("\r\n") && !/(?<!\r)\n/.test(file.text);
  const unmarked = file.marked ? content.replace(/^\ufeff/, "") : content;
  const text = isCrlf ? unmarked.replace(/\r?\n/g, "\r\n") : unmarked;
  const bytes = yield* encodeText(file, text);
  const output = `${file === NO_FILE ? "Created" : "Wrote"} ${label}`;
  return { path, bytes, known: true, diff: diffOf(label, file.text, text), output };
});

/** Agents share the files, so nobody may come between the reading and the writing of one. */
const writing = Semaphore.makeUnsafe(1);

function apply<R>(plan: Effect.Effect<Change, ToolError, R>): Effect.Effect<ToolOutput, ToolError, R | SeenFiles> {
  const commit = Effect.fnUntraced(function* ({ path, bytes, diff, output, known }: Change) {
    yield* attempt(diff.path, () => writeAtomically(path, bytes));
    yield* recordWrite(path, known);
    return { output, display: diff, metadata: { path: diff.path, added: diff.added, removed: diff.removed } };
  }, Effect.uninterruptible);
  return writing.withPermit(Effect.flatMap(plan, commit));
}

export const editFile = (args: EditArguments) => apply(planEdit(args));
export const writeFile = (args: WriteArguments) => apply(planWrite(args));
export const previewEdit = (args: EditArguments) => Effect.map(planEdit(args), ({ diff }) => diff);
export const previewWrite = (args: WriteArguments) => Effect.map(planWrite(args), ({ diff }) => diff);
