import { test } from "bun:test";
import { TOOLCHAINS } from "./steps";

/** A test that needs a program is skipped without it, except under `.ci/run`, where it then fails. */
export function testWith(...probe: string[]) {
  const program = Bun.which(probe[0]!, { PATH: TOOLCHAINS.PATH });
  const works = program && (probe.length === 1 || Bun.spawnSync([program, ...probe.slice(1)]).success);
  return test.skipIf(!works && !process.env.TEST_NO_SKIP);
}
