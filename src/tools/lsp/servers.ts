import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { isWithin } from "../../domain/access";
import { findUpward, realPath } from "../../host/paths";
import { smallText } from "../../host/quiet-reads";
import type { Settings } from "../../services/config/settings";
import { EXTENSIONS } from "../../services/project/languages";

/** How a server tells that its diagnostics are those of the present text. See `freshness.ts`. */
export type Freshness = "pull" | "tsserver" | "push";

export interface Program {
  readonly argv: readonly string[];
  /** Left out, it is `pull` if the server offers that, and else `push`. */
  readonly freshness?: Freshness;
  /** Its initialization options, and the answer when it asks for its configuration. */
  readonly options?: Readonly<Record<string, unknown>>;
}

export interface ServerSpec {
  /** Its key under `language_servers`. */
  readonly id: string;
  readonly extensions: readonly string[];
  /** The outermost folder that holds one of these is the workspace. When one changes, the server starts afresh. */
  readonly markers: readonly string[];
  /** Globs of the folders that packages are installed in. The server starts afresh after an install, too. */
  readonly packages?: readonly string[];
  /** The files of a folder see each other with no import. */
  readonly packageIsFolder?: boolean;
  /** It keeps no index of the workspace. */
  readonly knowsOnlyOpenFiles?: boolean;
  readonly install: string;
  /** What could serve this workspace, best first. It looks at files and runs nothing. */
  programs(root: string): readonly Program[];
}

const VENV_BIN = process.platform === "win32" ? ".venv/Scripts" : ".venv/bin";

/** Every copy, since the first may be a stub, as rustup's is where the component is missing. */
function copiesOf(name: string, root: string): string[] {
  const own = ["node_modules/.bin", VENV_BIN].map((folder) => join(findUpward(root, folder) ?? root, folder));
  const folders = [...own, ...(process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder))];
  return [...new Set(folders.flatMap((folder) => Bun.which(name, { PATH: folder, cwd: root }) ?? []))];
}

function named([name = "", ...args]: readonly string[], root: string, rest: Omit<Program, "argv"> = {}): Program[] {
  return copiesOf(name, root).map((path) => ({ argv: [path, ...args], ...rest }));
}

/** From version 7 on, the compiler is its own server, and typescript-language-server cannot use it. */
function typescriptPrograms(root: string): Program[] {
  const isNative = (folder: string): boolean =>
    Number(/"version":\s*"(\d+)/.exec(smallText(join(folder, "package.json")))?.[1]) >= 7;
  const options = { disableAutomaticTypingAcquisition: true, disableAutomaticTypeAcquisition: true };
  const native = named(["tsc", "--lsp", "--stdio"], root, { freshness: "pull", options }).filter(
    ({ argv: [tsc = ""] }) =>
      ["..", "../typescript", "node_modules/typescript"].some((folder) =>
        isNative(join(dirname(realPath(tsc)), folder)),
      ),
  );
  const classic = named(["typescript-language-server", "--stdio"], root, { freshness: "tsserver", options });
  const own = findUpward(root, "node_modules/typescript");
  return own && !isNative(join(own, "node_modules/typescript")) ? classic : [...native, ...classic];
}

function pythonPrograms(root: string): Program[] {
  const pythonPath = Bun.which("python", { PATH: join(root, VENV_BIN) });
  const options = pythonPath ? { python: { pythonPath } } : {};
  return ["pyright-langserver", "basedpyright-langserver"].flatMap((name) =>
    named([name, "--stdio"], root, { freshness: "pull", options }),
  );
}

const BUILT_IN: readonly ServerSpec[] = [
  {
    id: "rust",
    extensions: EXTENSIONS.rust,
    markers: ["Cargo.toml", ".rust-analyzer.toml"],
    install: "rustup component add rust-analyzer",
    programs: (root) => named(["rust-analyzer"], root, { options: { ...rustOptions(root), checkOnSave: true } }),
  },
  {
    id: "go",
    extensions: EXTENSIONS.go,
    markers: ["go.work", "go.mod", "go.sum"],
    packageIsFolder: true,
    install: "go install golang.org/x/tools/gopls@latest",
    programs: (root) => named(["gopls"], root, { freshness: "pull" }),
  },
  {
    id: "typescript",
    extensions: [...EXTENSIONS.typescript, ...EXTENSIONS.javascript],
    markers: ["package.json", "tsconfig.json", "jsconfig.json"],
    packages: ["node_modules", "node_modules/@types"],
    install: "npm install -g typescript typescript-language-server",
    programs: typescriptPrograms,
  },
  {
    id: "python",
    extensions: EXTENSIONS.python,
    markers: ["pyproject.toml", "pyrightconfig.json", "setup.py", "requirements.txt"],
    packages: [".venv/lib/*/site-packages", ".venv/Lib/site-packages"],
    install: "npm install -g pyright",
    programs: pythonPrograms,
  },
  {
    id: "cpp",
    extensions: EXTENSIONS.cpp,
    markers: ["compile_commands.json", "build/compile_commands.json", "compile_flags.txt", ".clangd"],
    knowsOnlyOpenFiles: true,
    install: "your system's clangd package",
    // Its background index would be written into the project.
    programs: (root) =>
      named(["clangd", "--use-dirty-headers", "--background-index=false"], root, { freshness: "push" }),
  },
  {
    id: "java",
    extensions: EXTENSIONS.java,
    markers: ["pom.xml", "build.gradle", "build.gradle.kts"],
    packageIsFolder: true,
    install: "your system's jdtls package",
    programs: (root) => named(["jdtls", "--jvm-arg=-Djava.import.generatesMetadataFilesAtProjectRoot=false"], root),
  },
];

function rustOptions(root: string): Program["options"] {
  try {
    return { ...Bun.TOML.parse(smallText(join(root, ".rust-analyzer.toml"))) };
  } catch {
    return {};
  }
}

const OTHER_KEYS: Readonly<Record<string, string>> = { javascript: "typescript", c: "cpp", "c++": "cpp" };

/** The server for a file, with the user's settings applied. */
export function specFor(path: string, configured: Settings["language_servers"]): ServerSpec | undefined {
  const settings = new Map(Object.entries(configured).map(([key, value]) => [OTHER_KEYS[key] ?? key, value]));
  const name = path.toLowerCase();
  for (const id of new Set([...settings.keys(), ...BUILT_IN.map((spec) => spec.id)])) {
    const base = BUILT_IN.find((spec) => spec.id === id);
    const { command, args, options, enabled, extensions = base?.extensions ?? [] } = settings.get(id) ?? {};
    if (enabled === false || !extensions.some((extension) => name.endsWith(extension.toLowerCase()))) continue;
    const programs = (root: string): Program[] => {
      const found = command ? named([command], root) : (base?.programs(root) ?? []);
      return found.map(({ argv, ...rest }) => ({
        ...rest,
        argv: args ? [...argv.slice(0, 1), ...args] : argv,
        options: { ...rest.options, ...options },
      }));
    };
    const install = command || !base ? `the program in language_servers.${id}.command` : base.install;
    return { markers: [], ...base, id, extensions, install, programs };
  }
  return undefined;
}

export function workspaceOf(path: string, { markers }: ServerSpec, projectRoot: string): string {
  let found = projectRoot;
  for (
    let folder = dirname(path), below = path;
    folder !== below && isWithin(projectRoot, folder);
    below = folder, folder = dirname(folder)
  ) {
    if (markers.some((marker) => existsSync(join(folder, marker)))) found = folder;
  }
  return found;
}
