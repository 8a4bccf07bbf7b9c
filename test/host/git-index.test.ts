import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import * as fc from "fast-check";
import { nestedRepositories } from "../../src/host/git-index";
import { startWorld } from "../support";
import { check } from "../support/fuzz";

test.each([
  ["sha1", "a".repeat(40)],
  ["sha256", "a".repeat(64)],
])("the repositories in any %s index that git writes are found, and a cut one is not trusted", async (hash, id) => {
  await using world = await startWorld();
  world.git("init", "--quiet", `--object-format=${hash}`);
  const name = fc.array(fc.constantFrom("a", "b", "库 ", "x/y", `${"l".repeat(150)}/m`), { maxLength: 5 });
  const entries = fc.array(fc.tuple(name, fc.boolean()), { minLength: 1, maxLength: 8 });
  await check(
    fc.property(entries, fc.constantFrom("2", "4"), (given, version) => {
      const all = given.map(([parts, nested], index) => ({ path: `${parts.join("")}${index}`, nested }));
      const nested = all.filter((it) => it.nested).map(({ path }) => path);
      rmSync(world.path(".git/index"), { force: true });
      const added = all.flatMap((it) => ["--cacheinfo", `${it.nested ? 160000 : 100644},${id},${it.path}`]);
      world.git("update-index", "--add", "--index-version", version, ...added);
      world.write(Object.fromEntries(all.map(({ path }) => [`${path}/.git`, ""])));
      const found = () => nestedRepositories(world.project, world.path(".git"));
      expect(found()?.sort()).toEqual(nested.map((path) => world.path(path)).sort());
      world.write({ ".git/index": world.bytes(".git/index").subarray(0, 60) });
      expect(found()).toBeUndefined();
    }),
    { numRuns: 40 },
  );
});
