export type Language = "rust" | "go" | "typescript" | "javascript" | "python" | "cpp" | "java";

export const EXTENSIONS: Readonly<Record<Language, readonly string[]>> = {
  rust: [".rs"],
  go: [".go"],
  typescript: [".ts", ".tsx", ".mts", ".cts"],
  javascript: [".js", ".jsx", ".mjs", ".cjs"],
  python: [".py", ".pyi"],
  cpp: [".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"],
  java: [".java"],
};

export const LANGUAGE_NAMES: Readonly<Record<Language, string>> = {
  rust: "Rust",
  go: "Go",
  typescript: "TypeScript",
  javascript: "JavaScript",
  python: "Python",
  cpp: "C/C++",
  java: "Java",
};

const OTHER_SPELLINGS = { js: "javascript", ts: "typescript", py: "python", c: "cpp", "c++": "cpp" } as const;

export function languageNamed(name: Language | keyof typeof OTHER_SPELLINGS): Language {
  return name in OTHER_SPELLINGS ? OTHER_SPELLINGS[name as keyof typeof OTHER_SPELLINGS] : (name as Language);
}

/** Undefined for other files. */
export function languageOf(path: string): Language | undefined {
  const extension = path.slice(path.lastIndexOf(".")).toLowerCase();
  return (Object.keys(EXTENSIONS) as Language[]).find((language) => EXTENSIONS[language].includes(extension));
}

export interface Toolchain {
  readonly language: Language;
  /** The package manager or build system. */
  readonly manager?: string;
  readonly check?: string;
  readonly test?: string;
  /** The Python that has the project's packages, if it is not the system's. */
  readonly interpreter?: string | undefined;
}

/** A folder, as a marker's rule sees it. */
export interface Surroundings {
  /** A name in it, or a path below it. */
  has(name: string): boolean;
  /** Also in the folders above, where a workspace keeps its lock file. */
  hasNearby(name: string): boolean;
}

export interface Marker {
  readonly file: string;
  /** What a real one holds. */
  readonly content?: RegExp;
  toolchain(text: string, around: Surroundings): Toolchain;
}

const GO: Toolchain = { language: "go", manager: "go", check: "go vet ./...", test: "go test ./..." };
const cpp = (manager: string, check: string, test?: string) => (): Toolchain => ({
  language: "cpp",
  manager,
  check,
  test,
});

/** In order of priority. */
export const MARKERS: readonly Marker[] = [
  {
    file: "Cargo.toml",
    content: /^\s*\[\s*(package|workspace)\b/m,
    toolchain: () => ({ language: "rust", manager: "cargo", check: "cargo check", test: "cargo test" }),
  },
  { file: "go.mod", content: /^\s*module\b/m, toolchain: () => GO },
  { file: "go.work", toolchain: () => ({ ...GO, check: "go vet work", test: "go test work" }) },
  { file: "package.json", content: /"(name|scripts|workspaces|dependencies|devDependencies)"/, toolchain: node },
  { file: "tsconfig.json", toolchain: () => ({ language: "typescript", check: "tsc --noEmit" }) },
  { file: "pyproject.toml", content: /^\s*\[\s*(project|tool\.(poetry|uv|pytest)|build-system)\b/m, toolchain: python },
  { file: "setup.py", toolchain: python },
  { file: "requirements.txt", toolchain: python },
  { file: "pytest.ini", toolchain: python },
  { file: "CMakeLists.txt", toolchain: cpp("cmake", "cmake --build build", "ctest --test-dir build") },
  { file: "meson.build", toolchain: cpp("meson", "meson compile -C build", "meson test -C build") },
  { file: "pom.xml", content: /<project/, toolchain: (_, around) => java("maven", "mvn", "compile", around) },
  { file: "build.gradle", toolchain: (_, around) => java("gradle", "gradle", "classes", around) },
  { file: "build.gradle.kts", toolchain: (_, around) => java("gradle", "gradle", "classes", around) },
];

const NODE_LOCKS = { "bun.lock": "bun", "bun.lockb": "bun", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn" };
const VENV_BINS = [".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"];
const PYTHON_LOCKS = { "uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm" };

function lockedBy(locks: Readonly<Record<string, string>>, around: Surroundings): string | undefined {
  return Object.entries(locks).find(([file]) => around.hasNearby(file))?.[1];
}

function node(text: string, around: Surroundings): Toolchain {
  const declared = /"packageManager"\s*:\s*"(npm|pnpm|yarn|bun)@/.exec(text)?.[1];
  const manager = declared ?? (around.has("package-lock.json") ? "npm" : (lockedBy(NODE_LOCKS, around) ?? "npm"));
  const scripts = scriptsOf(text);
  const script = (...names: string[]): string | undefined => {
    const name = names.find((one) => typeof scripts[one] === "string" && !scripts[one].includes("no test specified"));
    return name && `${manager} run ${name}`;
  };
  const typed = around.has("tsconfig.json");
  return {
    language: typed ? "typescript" : "javascript",
    manager,
    check: script("check", "typecheck", "type-check") ?? (typed ? "npx --no-install tsc --noEmit" : script("lint")),
    test: script("test"),
  };
}

function scriptsOf(manifest: string): Readonly<Record<string, unknown>> {
  try {
    return JSON.parse(manifest).scripts ?? {};
  } catch {
    return {};
  }
}

function python(text: string, around: Surroundings): Toolchain {
  const manager = lockedBy(PYTHON_LOCKS, around) ?? (text.includes("[tool.poetry") ? "poetry" : "pip");
  // Each command gets a new shell, in which a virtual environment is not active.
  const installed = (program: string): string | undefined =>
    VENV_BINS.map((bin) => `${bin}/${program}`).find((path) => around.has(path) || around.has(`${path}.exe`));
  const run = (command: string): string =>
    manager === "pip"
      ? command.replace(/^\S+/, (program) => installed(program) ?? program)
      : `${manager} run ${command}`;
  const checker = ["mypy .", "pyright", "ruff check"].find((command) =>
    text.includes(`[tool.${command.split(" ")[0]}`),
  );
  const usesPytest =
    text.includes("pytest") || around.has("pytest.ini") || around.has("conftest.py") || installed("pytest");
  return {
    language: "python",
    manager,
    check: checker && run(checker),
    test: usesPytest ? run("pytest") : undefined,
    interpreter: manager === "pip" ? installed("python") : run("python"),
  };
}

function java(manager: string, program: string, compile: string, around: Surroundings): Toolchain {
  const command = around.has(`${program}w`) ? `./${program}w` : program;
  return { language: "java", manager, check: `${command} -q ${compile}`, test: `${command} -q test` };
}
