import { Effect } from "effect";
import { isWithin } from "../../domain/access";
import type { UserError } from "../../domain/errors";
import { realPath } from "../../host/paths";
import { readText } from "../config/document";
import type { Markdown } from "../config/front-matter";
import { Trust } from "../config/trust";
import { Events } from "../frontend/events";
import { Project } from "../project/project";
import { type DefinitionFile, discover, type Locations } from "./discover";
import { markdownOf } from "./markdown-of";

interface Named {
  readonly name: string;
}

export type Parse<T> = (markdown: Markdown, file: DefinitionFile) => Effect.Effect<T, UserError>;

/** A sort of thing that people define in Markdown files: skills or roles. */
export interface DefinitionKind<T extends Outline, Outline extends Named> extends Locations {
  /** For messages: `Skill` or `Role`. */
  readonly noun: string;
  /** They rank below the user's and above plugins'. */
  readonly builtIn: readonly T[];
  /** What the model's list needs, with no look at the other keys. Nothing if that takes the parser. */
  outline(markdown: Markdown, file: DefinitionFile): Outline | undefined;
  /** Called only when there is a file to read. The parser's errors name the file and the line. */
  readonly parser: () => Promise<Parse<T>>;
}

export interface Definitions<T> {
  /** By name, the highest rank first. */
  readonly usable: ReadonlyMap<string, T>;
  /** Why each of these names is disabled. A broken file never falls back on one of lower rank. */
  readonly broken: ReadonlyMap<string, string>;
}

type Reading<T> = { readonly name: string } & ({ readonly value: T } | { readonly problem: string });

/** Both look at the disk again, and tell the user once about each fault that they come upon. */
export interface Watched<T, Outline> {
  readonly current: Effect.Effect<Definitions<T>>;
  /** Of the usable ones. Among many, it may have one with a fault that only `current` finds. */
  readonly outlines: Effect.Effect<readonly Outline[]>;
}

/** From here on, checking every file in full would hold up the first request. */
const MANY = 16;

export const watchDefinitions = Effect.fnUntraced(function* <T extends Outline, Outline extends Named>(
  kind: DefinitionKind<T, Outline>,
) {
  const project = yield* Project;
  const trust = yield* Trust;
  const events = yield* Events;
  const reported = new Set<string>();
  let parse: Parse<T> | undefined;

  /** A clone can ship a link to a private file, whose text would then reach the model. */
  function leadsAway({ path, real, folder, inProject }: DefinitionFile): boolean {
    if (real === path || !inProject || trust.trusted()) return false;
    return !/\.md$/i.test(real) || !isWithin(project.root, real) || !isWithin(project.root, realPath(folder ?? path));
  }

  const parseFully: Parse<T> = (markdown, file) =>
    parse?.(markdown, file) ??
    Effect.flatMap(Effect.promise(kind.parser), (loaded) => (parse = loaded)(markdown, file));
  const parseBriefly: Parse<Outline> = (markdown, file) => {
    const outline = kind.outline(markdown, file);
    return outline ? Effect.succeed(outline) : parseFully(markdown, file);
  };

  function read<V extends Named>(file: DefinitionFile, parseFile: Parse<V>): Effect.Effect<Reading<V>> {
    if (leadsAway(file)) {
      const problem = `${file.path} links to another place. Run \`bettercode trust\` to follow it.`;
      return Effect.succeed({ name: file.name, problem });
    }
    return Effect.matchEffect(
      Effect.flatMap(markdownOf(file), (markdown) => parseFile(markdown, file)),
      {
        onSuccess: (value) => Effect.succeed({ name: value.name, value }),
        onFailure: ({ message }) => Effect.map(statedName(file), (name) => ({ name, problem: message })),
      },
    );
  }

  const collect = Effect.fnUntraced(function* <V extends Named>(
    files: readonly DefinitionFile[],
    parseFile: Parse<V>,
  ): Effect.fn.Return<Definitions<V | T>> {
    const usable = new Map<string, V | T>();
    const broken = new Map<string, string>();
    const claim = (reading: Reading<V | T>): void => {
      if (usable.has(reading.name) || broken.has(reading.name)) return;
      if ("value" in reading) return void usable.set(reading.name, reading.value);
      broken.set(reading.name, reading.problem);
      if (reported.has(reading.problem)) return;
      reported.add(reading.problem);
      const text = `${kind.noun} ${reading.name} is disabled. ${reading.problem}`;
      events.emit({ type: "notice", level: "warning", text });
    };

    for (const file of files) if (file.origin !== "plugin") claim(yield* read(file, parseFile));
    for (const value of kind.builtIn) claim({ name: value.name, value });
    for (const file of files) if (file.origin === "plugin") claim(yield* read(file, parseFile));
    return { usable, broken };
  });

  const watched: Watched<T, Outline> = {
    current: Effect.suspend(() => collect(discover(project, kind), parseFully)),
    outlines: Effect.gen(function* () {
      const files = discover(project, kind);
      return [...(yield* collect<Outline>(files, files.length < MANY ? parseFully : parseBriefly)).usable.values()];
    }),
  };
  return watched;
});

/** The name in front matter that cannot be parsed as a whole. */
function statedName({ path, name }: DefinitionFile): Effect.Effect<string> {
  return Effect.match(readText(path), {
    onSuccess: (text) => /^name:[ \t]*["']?([\w:-]+)["']?[ \t]*$/m.exec(text ?? "")?.[1] ?? name,
    onFailure: () => name,
  });
}
