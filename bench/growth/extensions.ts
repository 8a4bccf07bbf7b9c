import { join } from "node:path";
import { call, startWorld, type World } from "../../test/support";
import { row } from "../budget";
import { median } from "../race/harness/statistics";

const RUNS = 31;
const CALLS = 300;
const many = <T>(length: number, make: (n: number) => T): T[] => Array.from({ length }, (_, n) => make(n));
const definition = (name: string): string =>
  `---\nname: ${name}\ndescription: ${"Says what it is for. ".repeat(10)}\n---\n${"A line of instructions.\n".repeat(100)}`;

/** By how much `measure` gives more in the second world. The runs take turns, and the best of each counts. */
async function growth(
  runs: number,
  bare: World,
  full: World,
  measure: (world: World) => Promise<number>,
): Promise<number> {
  let [base, grown] = [Infinity, Infinity];
  for (let run = 0; run < runs; run++) {
    base = Math.min(base, await measure(bare));
    grown = Math.min(grown, await measure(full));
  }
  return grown - base;
}

async function toFirstRequest(world: World): Promise<number> {
  const started = performance.now();
  await world.run("Hello");
  return world.requests.at(-1)!.arrivedAt - started;
}

{
  const server = {
    command: process.execPath,
    args: [join(import.meta.dir, "../../test/services/mcp/fixtures/plain-server.mjs")],
  };
  const definitions = (folder: string) =>
    Object.fromEntries([
      ...many(200, (n) => [`${folder}/skills/skill-${n}/SKILL.md`, definition(`skill-${n}`)]),
      ...many(50, (n) => [`${folder}/agents/role-${n}.md`, definition(`role-${n}`)]),
    ]);
  const servers = {
    ".bettercode/mcp.yaml": {
      servers: Object.fromEntries(many(7, (n) => [`s${n}`, { ...server, args: [...server.args] }])),
    },
  };
  const script = () => "Hi.";
  await using bare = await startWorld({ script });
  await using inHome = await startWorld({ script, homeFiles: { ...definitions(".claude"), ...servers } });
  await using inProject = await startWorld({ script, files: definitions(".claude"), homeFiles: servers });
  row("start-up: 200 skills, 50 roles, 7 MCP servers", await growth(RUNS, bare, inHome, toFirstRequest), 10, "ms");
  row(
    "start-up: the same, with the definitions in the project",
    await growth(RUNS, bare, inProject, toFirstRequest),
    10,
    "ms",
  );
}

{
  const hooks = many(100, (n) => ({
    event: n % 2 ? "pre_tool_use" : "post_tool_use",
    if: { all: [{ field: "tool.arguments.path", match: ["exact", "glob", "regex"][n % 3], value: `other/${n}.*` }] },
    action: { type: "command", command: "true" },
  }));
  const files = Object.fromEntries(many(CALLS, (n) => [`${n}.txt`, "text"]));
  const script = ({ results }: { results: string[] }) =>
    results.length < CALLS ? call("read_file", { path: `${results.length}.txt` }) : "Done.";
  await using bare = await startWorld({ script, files });
  await using hooked = await startWorld({ script, files, homeFiles: { ".bettercode/hooks.yaml": { hooks } } });
  async function perStep(world: World): Promise<number> {
    await world.run("Read");
    const requests = world.requests.splice(0);
    return median(requests.slice(1).map(({ arrivedAt }, n) => arrivedAt - requests[n]!.answeredAt!));
  }
  row("a call: 100 hooks that do not match", await growth(25, bare, hooked, perStep), 0.2, "ms");
}
