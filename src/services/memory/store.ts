import { copyFileSync, existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { Effect, Schema } from "effect";
import { cannot, newerFormat, type UserError } from "../../domain/errors";
import { oneLine } from "../../domain/plain-text";
import { writeAtomically } from "../../host/atomic-write";
import { realPath } from "../../host/paths";
import { decodeDocument, valueAt } from "../config/document";
import { readMarkdown } from "../config/front-matter";
import { entriesOf } from "../../host/quiet-reads";
import type { Project } from "../project/project";
import { type Memo, type Scope, withinIndexLimits } from "./memo";

export const VERSION = 1;
const INDEX = "MEMORY.md";

export interface StoredMemo extends Memo {
  readonly path: string;
  readonly modified: number;
}

export interface Shelf {
  /** Sorted by name. */
  readonly memos: readonly StoredMemo[];
  /** Why each file that could not be read was passed over. */
  readonly problems: readonly string[];
}

const Type = Schema.optionalKey(Schema.Literals(["user", "feedback", "project", "reference"]));
const FrontMatter = Schema.Struct({
  version: Schema.optionalKey(Schema.Literal(VERSION)),
  name: Schema.optionalKey(Schema.String),
  description: Schema.String,
  type: Type,
  metadata: Schema.optionalKey(Schema.Struct({ type: Type })),
});

/** The memory files of the user and of one project. Nothing is overwritten or deleted before it is archived. */
export class MemoryStore {
  constructor(private readonly project: Project["Service"]) {}

  folder(scope: Scope): string {
    return join(scope === "user" ? this.project.userFolder : this.project.projectFolder, "memory");
  }

  readonly read: Effect.Effect<Shelf> = Effect.gen({ self: this }, function* () {
    const scopes: Scope[] = this.folder("user") === this.folder("project") ? ["user"] : ["user", "project"];
    const memos: StoredMemo[] = [];
    const problems: string[] = [];
    for (const scope of scopes) {
      for (const path of markdownIn(this.folder(scope), 1)) {
        // A clone can ship a link to a private file.
        if (scope === "project" && realPath(path) !== path) continue;
        const memo = yield* Effect.result(readMemo(path, scope));
        if (memo._tag === "Failure") problems.push(memo.failure.message);
        else if (memo.success) memos.push(memo.success);
      }
    }
    return { memos: memos.sort((a, b) => (a.name < b.name ? -1 : 1)), problems };
  });

  /** Saves and deletes, and then writes the indexes anew. A memory replaces the one with its name, wherever that lies. */
  change(
    save: readonly (Memo & { readonly path?: string })[],
    remove: readonly StoredMemo[] = [],
  ): Effect.Effect<void, UserError> {
    return Effect.gen({ self: this }, function* () {
      const { memos } = yield* this.read;
      for (const memo of save) {
        const { name, description, type, body, scope } = memo;
        const namesake = memos.find((other) => other.scope === scope && other.name === name);
        const path = memo.path ?? namesake?.path ?? (yield* attempt(() => this.pathIn(scope, `${name}.md`)));
        yield* refuseNewer(path, (yield* Effect.orElseSucceed(readMarkdown(path), () => undefined))?.frontMatter.data);
        const fields = Object.entries({ version: VERSION, name, description, type });
        const frontMatter = fields.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join("");
        yield* attempt(() => {
          this.archive(scope, path);
          writeAtomically(path, `---\n${frontMatter}---\n\n${body}\n`, 0o600);
        });
      }
      for (const { scope, path } of remove) {
        yield* attempt(() => {
          this.archive(scope, path);
          rmSync(path, { force: true });
        });
      }
      const now = yield* this.read;
      yield* attempt(() => this.writeIndexes(now.memos));
    }).pipe(Effect.uninterruptible);
  }

  /** A path in a scope's folder, which is made if need be. */
  pathIn(scope: Scope, ...parts: string[]): string {
    if (scope === "project") return this.project.statePath("memory", ...parts);
    mkdirSync(join(this.folder(scope), ...parts.slice(0, -1)), { recursive: true, mode: 0o700 });
    return join(this.folder(scope), ...parts);
  }

  private archive(scope: Scope, path: string): void {
    if (!existsSync(path)) return;
    const stamp = `${Date.now().toString(36)}${Math.random().toString(36).slice(2, 6)}`;
    copyFileSync(path, this.pathIn(scope, ".archive", `${basename(path, ".md")}.${stamp}.md.bak`));
  }

  private writeIndexes(memos: readonly StoredMemo[]): void {
    for (const scope of ["project", "user"] as const) {
      if (!existsSync(this.folder(scope))) continue;
      const lines = memos
        .filter((memo) => scope === "project" || memo.scope === "user")
        .map((memo) => {
          const link = relative(this.folder(memo.scope), memo.path).replaceAll(sep, "/");
          return `- [${memo.name}](${memo.scope === scope ? "" : "~/.bettercode/memory/"}${link}) — ${memo.description}`;
        });
      writeAtomically(this.pathIn(scope, INDEX), `${withinIndexLimits(lines).join("\n")}\n`, 0o600);
    }
  }
}

export function attempt<A>(action: () => A): Effect.Effect<A, UserError> {
  return Effect.try({ try: action, catch: (error) => cannot("write memory", error) });
}

export function refuseNewer(path: string, data: unknown): Effect.Effect<void, UserError> {
  return Number(valueAt(data, ["version"])) > VERSION ? Effect.fail(newerFormat(path)) : Effect.void;
}

function markdownIn(folder: string, depth: number): string[] {
  return entriesOf(folder).flatMap((child) => {
    const path = join(folder, child.name);
    if (child.isDirectory()) return depth > 0 ? markdownIn(path, depth - 1) : [];
    return /\.md$/i.test(child.name) && child.name.toUpperCase() !== INDEX.toUpperCase() ? [path] : [];
  });
}

const readMemo = Effect.fnUntraced(function* (path: string, scope: Scope) {
  const markdown = yield* readMarkdown(path);
  if (!markdown?.frontMatter.text) return undefined;
  yield* refuseNewer(path, markdown.frontMatter.data);
  const fields = yield* decodeDocument(markdown.frontMatter, FrontMatter, { unknownKeys: "ignore" });
  const memo: StoredMemo = {
    name: oneLine(fields.name ?? basename(path).slice(0, -3), 80),
    description: oneLine(fields.description, 200),
    type: fields.type ?? fields.metadata?.type ?? scope,
    body: markdown.body,
    scope,
    path,
    modified: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0,
  };
  return memo;
});
