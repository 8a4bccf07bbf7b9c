import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export const ROOT = dirname(import.meta.dir);

/** Machine code needs about a third less CPU time and no compiler at run time. Bytecode runs on every system. */
export type Form = "machine-code" | "bytecode";

/** See record-order.ts. */
export const orderFile = (form: Form, run: string): string => join(ROOT, "scripts", "order", `${form}.${run}.txt`);

export const HOST = [
  process.platform.replace("win32", "windows"),
  process.arch,
  ...(existsSync("/etc/alpine-release") ? ["musl"] : []),
].join("-");

/** Bun calls machine code experimental and cannot cross-compile it, so it is made only where every test has run on it. */
export function formFor(target: string): Form {
  return target === HOST && target === "linux-x64" ? "machine-code" : "bytecode";
}

export interface CompileOptions {
  readonly target?: string;
  readonly form?: Form;
  /** The Bun executable of another target. */
  readonly runtime?: string;
  /** Makes an executable that can write an order file. */
  readonly recording?: boolean;
}

/** What Bun's published types lack. */
type Compile = Bun.CompileBuildOptions &
  Partial<Record<"trim" | "aot" | "aotAllowCodeFromDisk" | "aotRecordOrder" | "functionSource", boolean>> & {
    aotOrder?: string[];
  };

/** Writes the executable, and returns the paths of the files that went into it. */
export async function compile(outfile: string, options: CompileOptions = {}): Promise<string[]> {
  const { target = HOST, form = formFor(target), runtime, recording = false } = options;
  const musl = target.endsWith("musl");
  const order = recording ? undefined : ["one-shot", "terminal"].map((run) => orderFile(form, run));
  const executable: Compile = {
    outfile,
    ...(target !== HOST && { target: `bun-${target}` as Bun.Build.CompileTarget }),
    ...(runtime && { executablePath: runtime }),
    // Leaves out Bun's own tools, and BUN_BE_BUN with them. A user's script still finds every Node module.
    trim: true,
    // Otherwise a cloned repository's .env is read and its bunfig.toml preload is run.
    autoloadDotenv: false,
    autoloadBunfig: false,
    // So that a skill's script can import the packages beside it. Our own imports are all bundled.
    autoloadPackageJson: true,
    ...(form === "machine-code"
      ? { aot: true, aotAllowCodeFromDisk: true, functionSource: false, aotRecordOrder: recording, aotOrder: order }
      : // Most code runs too few times to repay compiling it. Waiting longer saves a third of a short run's CPU time.
        { jitPolicy: 32, bytecodeOrder: order }),
  };
  const { success, logs, metafile } = await Bun.build({
    entrypoints: [join(ROOT, "src", "main.ts"), join(ROOT, "src", "host", "stat-thread.ts")],
    compile: executable,
    tsconfig: join(import.meta.dir, "tsconfig.build.json"),
    // The default format of bytecode, cjs, has no top-level await.
    format: "esm",
    // Without splitting, a module behind an import() that is never taken still costs time and memory.
    ...(form === "bytecode" && { bytecode: true, splitting: true, minify: true }),
    define: { "process.env.OPENTUI_LIBC": musl ? '"musl"' : '"glibc"' },
    // OpenTUI also names its glibc library on a path that musl never takes, which would embed it.
    external: musl ? ["x64", "arm64"].map((cpu) => `@opentui/core-linux-${cpu}`) : [],
    plugins: [parsedBuiltIns, withoutTreeSitter],
    metafile: true,
    throw: false,
  });
  const errors = logs.filter(({ level }) => level === "error").map((log) => Bun.inspect(log));
  if (!success || !metafile) throw new Error(`The build failed.\n${errors.join("\n")}`);
  return Object.keys(metafile.inputs);
}

/** Puts the results of these modules' functions in their place, so that a start neither loads a parser nor reads a file. */
const parsedBuiltIns: Bun.BunPlugin = {
  name: "parsed built-ins",
  setup(build) {
    build.onLoad({ filter: /[\\/](skills[\\/]built-in|subagents[\\/]built-in-roles)\.ts$/ }, async ({ path }) => {
      const functions = Object.entries<() => unknown>(await import(path));
      const lines = functions.map(([name, make]) => `export const ${name} = () => (${JSON.stringify(make())});`);
      return { contents: lines.join("\n"), loader: "js" };
    });
  },
};

/** OpenTUI brings 5 MB of grammars for a highlighter that we do not use. */
const withoutTreeSitter: Bun.BunPlugin = {
  name: "without tree-sitter",
  setup(build) {
    build.onLoad({ filter: /tree-sitter[\w-]*\.wasm$/ }, () => ({ contents: 'export default "";', loader: "js" }));
  },
};
