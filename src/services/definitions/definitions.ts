import { Effect } from "effect";
import { isWithin } from "../../domain/access";
import type { UserError } from "../../domain/errors";
import { realPath } from "../../host/paths";
import { readText } from "../config/document";
import { type Markdown, parseMarkdown } from "../config/front-matter";
import { Trust } from "../config/trust";
import { Events } from "../frontend/events";
import { Project } from "../project/project";
import { type DefinitionFile, discover, type Locations } from "./discover";
import { rememberParsed } from "./parsed-files";

interface Named {
  readonly name: string;
}

export type Parse<T> = (markdown: Markdown, file: DefinitionFile) => Effect.Effect<T, UserError>;

/** A sort of thing that people define in Markdown files: skills or roles. */
export interface DefinitionKind<T extends Named> extends Locations {
  /** For messages: `Skill` or `Role`. */
  readonly noun: string;
  /** They rank below the user's and above plugins'. */
  readonly builtIn: readonly T[];
  /** Changes when another file that the parser reads for this one does. */
  stampBeside?(file: DefinitionFile): string;
  /** Called only when there is a file to read. The parser's errors name the file and the line. */
  parser(): Promise<Parse<T>>;
}

export interface Definitions<T> {
  /** By name, the highest rank first. */
  readonly usable: ReadonlyMap<string, T>;
  /** Why each of these names is disabled. A broken file never falls back on one of lower rank. */
  readonly broken: ReadonlyMap<string, string>;
}

type Reading<T> = { readonly name: string } & ({ readonly value: T } | { readonly problem: string });

/**
 * Makes an Effect that gives the definitions as they are on disk now. Each run of it costs one stat for each file, reads
 * only those that changed, and tells the user once about each fault.
 */
export const watchDefinitions = Effect.fnUntraced(function* <T extends Named>(kind: DefinitionKind<T>) {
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

  const read = Effect.fnUntraced(function* (file: DefinitionFile): Effect.fn.Return<Reading<T>> {
    if (leadsAway(file)) {
      return {
        name: file.name,
        problem: `${file.path} links to another place. Run \`bettercode trust\` to follow it.`,
      };
    }
    const parseFile = (parse ??= yield* Effect.promise(() => kind.parser()));
    let text = "";
    return yield* readText(file.path).pipe(
      Effect.flatMap((found) => parseMarkdown(file.path, (text = found ?? ""))),
      Effect.flatMap((markdown) => parseFile(markdown, file)),
      Effect.match({
        onSuccess: (value) => ({ name: value.name, value }),
        onFailure: ({ message }) => ({ name: statedName(text) ?? file.name, problem: message }),
      }),
    );
  });

  // A fault may be passing, such as a disk that was busy.
  const lasts = (reading: Reading<T>): boolean => "value" in reading;
  const readOfUser = rememberParsed(project, kind.folder, read, lasts);
  const readOfProject = rememberParsed(project, `${kind.folder}-${project.key}`, read, lasts);

  // @effect-diagnostics-next-line returnEffectInGen:off
  return Effect.gen(function* (): Effect.fn.Return<Definitions<T>> {
    const usable = new Map<string, T>();
    const broken = new Map<string, string>();
    const claim = (reading: Reading<T>): void => {
      if (usable.has(reading.name) || broken.has(reading.name)) return;
      if ("value" in reading) return void usable.set(reading.name, reading.value);
      broken.set(reading.name, reading.problem);
      if (reported.has(reading.problem)) return;
      reported.add(reading.problem);
      const text = `${kind.noun} ${reading.name} is disabled. ${reading.problem}`;
      events.emit({ type: "notice", level: "warning", text });
    };

    const files = discover(project, kind).map((file) => ({
      ...file,
      stamp: `${file.stamp} ${leadsAway(file)} ${kind.stampBeside?.(file)}`,
    }));
    const ofProject = yield* readOfProject(files.filter(({ inProject }) => inProject));
    const ofUser = yield* readOfUser(files.filter(({ inProject }) => !inProject));
    const ofPlugins: Reading<T>[] = [];
    for (const { inProject, origin } of files) {
      const reading = (inProject ? ofProject : ofUser).shift();
      if (reading && origin === "plugin") ofPlugins.push(reading);
      else if (reading) claim(reading);
    }
    for (const value of kind.builtIn) claim({ name: value.name, value });
    for (const reading of ofPlugins) claim(reading);
    return { usable, broken };
  });
});

/** The name in front matter that cannot be parsed as a whole. */
function statedName(text: string): string | undefined {
  return /^name:[ \t]*["']?([\w:-]+)["']?[ \t]*$/m.exec(text)?.[1];
}
