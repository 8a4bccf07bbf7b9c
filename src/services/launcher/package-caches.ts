import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";

interface Caches {
  /** A command or a project file with such a name is likely to need them. */
  readonly neededBy: RegExp;
  readonly folders: readonly (string | undefined)[];
  readonly files?: readonly string[];
}

/** Downloads only: the folders of programs and settings beside them, such as `~/.cargo/bin`, stay read-only. */
function cachesIn(home: string): Caches[] {
  const { env, platform } = process;
  const cargo = env.CARGO_HOME ?? join(home, ".cargo");
  const gradle = env.GRADLE_USER_HOME ?? join(home, ".gradle");
  const data = platform === "darwin" ? join(home, "Library") : (env.XDG_DATA_HOME ?? join(home, ".local/share"));
  const shared = platform === "darwin" ? [join(home, "Library/Caches")] : [];
  return [
    { neededBy: /./, folders: [env.XDG_CACHE_HOME ?? join(home, ".cache"), ...shared] },
    { neededBy: /\b(np[mx]|package\.json)\b/, folders: [env.npm_config_cache ?? join(home, ".npm")] },
    { neededBy: /\bpnpm\b/, folders: [join(env.PNPM_HOME ?? join(data, "pnpm"), "store")] },
    { neededBy: /\byarn\b/, folders: [join(home, ".yarn/berry")] },
    { neededBy: /\bbunx?\b/, folders: [join(env.BUN_INSTALL ?? join(home, ".bun"), "install/cache")] },
    {
      neededBy: /\bcargo\b/i,
      folders: [join(cargo, "registry"), join(cargo, "git"), env.CARGO_TARGET_DIR],
      files: [".package-cache", ".package-cache-mutate"].map((name) => join(cargo, name)),
    },
    {
      neededBy: /\bgo[ .](mod|get|build|test|run|vet|work)\b/,
      folders: [join(env.GOPATH?.split(delimiter)[0] ?? join(home, "go"), "pkg"), env.GOMODCACHE, env.GOCACHE],
    },
    { neededBy: /\b(pip3?|uv)\b/, folders: [env.PIP_CACHE_DIR, env.UV_CACHE_DIR, env.VIRTUAL_ENV] },
    { neededBy: /\b(mvnw?|pom\.xml)\b/, folders: [join(home, ".m2/repository"), join(home, ".m2/wrapper")] },
    {
      neededBy: /\bgradlew?\b/,
      folders: ["caches", "wrapper", "daemon", "native", "workers", ".tmp"].map((name) => join(gradle, name)),
    },
    { neededBy: /\b(dotnet|csproj)\b/, folders: [join(home, ".nuget/packages")] },
  ];
}

/** The caches that exist. Those that `hints` call for are made first, since nothing can make them from inside. */
export function packageCaches(home: string, hints: string): string[] {
  return cachesIn(home).flatMap(({ neededBy, folders, files = [] }) => {
    const named = folders.filter((folder): folder is string => !!folder);
    if (neededBy.test(hints)) named.forEach(makeFolder);
    return [...named, ...files].filter((path) => existsSync(path));
  });
}

/** Only what exists can be opened to a sandbox. */
export function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    // Then the tool could not have made it either.
  }
}
