import { describe, expect, test } from "bun:test";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Files } from "../../support";
import { sh, worldThatRuns } from "../../tools/shell/support";
import { useSystems } from "./systems";

const GIT = "git -c user.name=a -c user.email=a@example.com";

/** Each installs a package that it makes itself, through the cache in an empty home, then builds and tests. */
const toolchains: { tool: string; files: Files; script: string; cache: string }[] = [
  {
    tool: "npm",
    files: {
      "dep/package.json": { name: "dep", version: "1.0.0" },
      "dep/index.js": "module.exports = 2",
      "package.json": { scripts: { test: `node -e "assert.equal(require('dep'), 2)"` } },
    },
    script: "npm pack ./dep && npm install --offline ./dep-1.0.0.tgz && npm test",
    cache: ".npm/_cacache",
  },
  {
    tool: "cargo",
    files: {
      "dep/Cargo.toml": '[package]\nname = "dep"\nversion = "1.0.0"\n',
      "dep/src/lib.rs": "pub const N: i32 = 2;",
      "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\n',
      "src/lib.rs": "#[test] fn two() { assert_eq!(dep::N, 2) }",
    },
    script: `(cd dep && git init -q && git add . && ${GIT} commit -qm a) &&
      echo "dep = { git = 'file://$PWD/dep' }" >> Cargo.toml && cargo test`,
    cache: ".cargo/git/db",
  },
  {
    tool: "go",
    files: {
      "_zip/example.com/dep@v1.0.0/dep.go": "package dep\nconst N = 2",
      "_proxy/example.com/dep/@v/v1.0.0.mod": "module example.com/dep",
      "_proxy/example.com/dep/@v/v1.0.0.info": '{"Version":"v1.0.0"}',
      "go.mod": "module app\ngo 1.18",
      "main.go": 'package main\nimport "example.com/dep"\nfunc main() { _ = dep.N }',
    },
    script: `(cd _zip && python3 -c "import zipfile; zipfile.ZipFile('../_proxy/example.com/dep/@v/v1.0.0.zip', 'w').write('example.com/dep@v1.0.0/dep.go')") &&
      export GOPROXY=file://$PWD/_proxy GOSUMDB=off GOFLAGS=-modcacherw && go get example.com/dep@v1.0.0 && go build && go test`,
    cache: "go/pkg/mod/example.com",
  },
  {
    tool: "pip",
    files: {
      "dep.py": "N = 2",
      "dep-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: dep\nVersion: 1\n",
      "dep-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "dep-1.dist-info/RECORD": "",
    },
    script: `python3 -m zipfile -c dep-1-py3-none-any.whl dep.py dep-1.dist-info && rm -r dep.py dep-1.dist-info &&
      python3 -m venv .venv && .venv/bin/pip install --no-index dep-1*.whl &&
      .venv/bin/python -c "import dep, multiprocessing; multiprocessing.Lock()"`,
    cache: ".cache",
  },
];

// As root, this also runs as nobody, who must be able to reach the tools on PATH and in RUSTUP_HOME.
describe.skipIf(!process.env.TEST_TOOLCHAINS)("ordinary work", () => {
  const systems = useSystems();
  const RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");
  const others = process.env.PATH!.split(":").filter((folder) => !/^(\/usr)?\/bin$/.test(folder));

  test.each(systems.flatMap((system) => toolchains.map((toolchain) => ({ ...system, ...toolchain }))))(
    "$tool installs, builds and tests under $name as $user",
    async ({ path, run, files, script, cache }) => {
      await using world = await worldThatRuns([sh(`${script} && echo all-done`)], {
        files,
        env: { PATH: [...others, path()].join(":"), RUSTUP_HOME },
      });
      await run(world);
      expect(world.results[0]).toEndWith("all-done");
      expect(world.exists(join(world.home, cache))).toBe(true);
    },
    120_000,
  );
});
