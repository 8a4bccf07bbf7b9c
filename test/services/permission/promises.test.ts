import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../scripts/compile";

test("each test that the security page cites exists", () => {
  const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
  const cited = [...read("docs/security.md").matchAll(/\[([^\]]+)\]\(\.\.\/(test\/[^)]+)\)/g)];
  expect(cited.length).toBeGreaterThan(20);
  expect(cited.filter(([, title, path]) => !read(path).includes(title)).map(([link]) => link)).toEqual([]);
});
