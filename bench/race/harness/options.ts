import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { EXECUTABLE } from "../../../scripts/executable";
import { PROTOCOLS } from "../../../test/support/model-server";
import { bettercode } from "../contenders/bettercode";
import { claude } from "../contenders/claude";
import { codex } from "../contenders/codex";
import type { Contender } from "../contenders/contender";
import { opencode } from "../contenders/opencode";
import { pi, piOnBun } from "../contenders/pi";
import { fix } from "../scenarios/fix";
import { hello } from "../scenarios/hello";
import { long } from "../scenarios/long";
import type { Scenario } from "../scenarios/scenario";
import { size } from "../scenarios/size";
import { tui } from "../scenarios/tui";
import { version } from "../scenarios/version";
import { verify } from "./lane";

const PEERS = [codex, claude, opencode, pi, piOnBun];
const SCENARIOS: Scenario[] = [size, version, hello, fix, long, tui];

const USAGE = `Usage: bun run bench race [options]
  --bettercode PATH    the executable to measure (default: dist/bettercode)
  --protocol NAME      what bettercode speaks: ${PROTOCOLS.join(", ")} (default: openai)
  --only PEER,...      ${namesOf(PEERS)}, or none (default: all)
  --scenario NAME,...  ${namesOf(SCENARIOS)} (default: all)
  --runs N             counted runs of each (default: ${SCENARIOS.map((s) => `${s.name} ${s.defaultRuns}`).join(", ")})
  --json FILE          also write every sample there`;

export interface Options {
  contenders: Contender[];
  scenarios: Scenario[];
  runs?: number;
  jsonFile?: string;
}

/** Exits after printing the usage if asked for it, or if the arguments are wrong. */
export function readOptions(): Options {
  try {
    return parse();
  } catch (error) {
    console.error(`race: ${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

function parse(): Options {
  const { values } = parseArgs({
    options: {
      bettercode: { type: "string", default: EXECUTABLE },
      protocol: { type: "string", default: "openai" },
      only: { type: "string", multiple: true },
      scenario: { type: "string", multiple: true },
      runs: { type: "string" },
      json: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const { runs } = values;
  const protocol = PROTOCOLS.find((known) => known === values.protocol);
  verify(protocol, `unknown protocol: ${values.protocol}`);
  verify(runs === undefined || /^[1-9]\d*$/.test(runs), "--runs takes a whole number above 0");

  const contenders = values.only?.join() === "none" ? [] : select(PEERS, values.only);
  for (const { name, command } of contenders) {
    verify(
      command.every((path) => existsSync(path)),
      `${name} is not installed: run "bun run bench install-peers", or pass --only none`,
    );
  }
  verify(existsSync(values.bettercode), `no such file: ${values.bettercode}`);
  contenders.push(bettercode(resolve(values.bettercode), protocol));
  return {
    contenders,
    scenarios: select(SCENARIOS, values.scenario),
    runs: runs ? Number(runs) : undefined,
    jsonFile: values.json,
  };
}

function select<T extends { name: string }>(all: T[], lists?: string[]): T[] {
  const names = lists?.flatMap((list) => list.split(","));
  const unknown = names?.find((name) => !all.some((item) => item.name === name));
  verify(unknown === undefined, `"${unknown}" is not one of ${namesOf(all)}`);
  return all.filter(({ name }) => names?.includes(name) ?? true);
}

function namesOf(items: { name: string }[]): string {
  return items.map(({ name }) => name).join(", ");
}
