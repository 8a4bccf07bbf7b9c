import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { listing } from "../services/checkpoint/listing";
import { call, type Outcome, type RecordedRequest, type Reply, startWorld, together, type World } from "../support";

/** A file's content follows from its first line, so that one which is half written shows. */
const page = (label: string) => `${label} 库存\n`.repeat(3000);

const write = (path: string) => call("write_file", { path, content: page(path) });
const note = (folder: string, text: string) =>
  call("edit_file", { path: `${folder}/ledger`, old_text: "END", new_text: `${text}\nEND` });
const run = (command: string) => call("run_command", { command });

/** The steps for each task, which is a kind of work and the folder to do it in. */
const WORK: Record<string, (folder: string) => Reply[]> = {
  busy: (at) => [
    together(write(`${at}/new/a.txt`), write(`${at}/b.txt`), call("read_file", { path: `${at}/old.txt`, limit: 1 })),
    together(note(at, "one"), write(`${at}/old.txt`)),
    run(`cd ${at} && mv lib moved && chmod 700 moved/c.txt && ln -s moved lib && rm -r ignored`),
    together(call("agent", { task: `help ${at}` }), call("search_code", { pattern: "END", path: at })),
    together(run(`cd ${at} && mkdir -p empty/too && mv old.txt empty && rm gone.txt`), note(at, "two")),
  ],
  help: (at) => [write(`${at}/child.txt`), run(`mv ${at}/helper.txt ${at}/helped.txt`), note(at, "three")],
  edits: (at) => Array.from({ length: 12 }, (_, n) => together(write(`${at}/${n}/f.txt`), note(at, `line ${n}`))),
  resume: () => [],
};

/** It keeps no state, so a retry gets the same answer. */
export function model({ entries }: RecordedRequest): Reply {
  const tasks = entries.map((entry) =>
    entry.kind === "message" && entry.role === "user" ? /^(busy|help|edits|resume) (\w+)$/m.exec(entry.text) : null,
  );
  const start = tasks.findLastIndex(Boolean);
  const [, kind, folder] = tasks[start];
  const step = entries.slice(start).filter((entry) => entry.kind === "message" && entry.role === "assistant").length;
  const next = WORK[kind](folder)[step];
  return next ? { ...next, text: `Step ${step}.`, deltaChars: 20_000 } : { text: "Done." };
}

export function busyWorld(script: (request: RecordedRequest) => Reply = model): Promise<World> {
  const names = ["old.txt", "gone.txt", "helper.txt", "lib/c.txt", "ignored/d.txt"];
  const pages = ["a", "b"].flatMap((at) => [
    [`${at}/ledger`, "END\n"],
    ...names.map((name) => [`${at}/${name}`, page("first")]),
  ]);
  return startWorld({
    args: ["--permission-mode", "allow", "--output", "json"],
    git: true,
    files: { ".gitignore": "ignored/\n", ...Object.fromEntries(pages) },
    // Sub-agents and resumed sessions may open conversations. All that follows must still extend them.
    script: (request) => ({ ...script(request), breaksPrefix: !request.entries.some(({ kind }) => kind === "call") }),
  });
}

/** The user's files. */
export const filesOf = (world: World, folder = ".") => listing(world.path(folder), /^\.(git|bettercode)$/);

/** Of a killed run too, whose last line may be cut. */
export const eventsOf = ({ stdout }: Outcome): any[] =>
  stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** Kills a run up to `delayMs` after it has printed that many events, unless it ends first. */
export async function killedAt(
  world: World,
  args: string[],
  events: number,
  delayMs: number,
  signal: NodeJS.Signals = "SIGKILL",
): Promise<Outcome> {
  const running = world.spawn(args);
  await running.waitFor((text) => text.split("\n").length > events).catch(() => {});
  await Promise.race([Bun.sleep(delayMs), running.exited]);
  running.kill(signal);
  return running.exited;
}

export function expectWholeFiles(world: World): void {
  for (const [path, state] of Object.entries(filesOf(world))) {
    if (path.endsWith("ledger")) expect(state).toEndWith("END\n");
    if (!path.endsWith(".txt")) continue;
    const text = world.read(path);
    expect([path, text === page(text.split(" ")[0])]).toEqual([path, true]);
  }
}

/** The session that a run started, if it got as far as storing it. */
function sessionOf(world: World, run: Outcome): { id: string; log: string } | undefined {
  const id = eventsOf(run).find(({ type }) => type === "session")?.id;
  const [log] = new Bun.Glob(`*/${id}.jsonl`).scanSync({
    cwd: join(world.home, ".bettercode/sessions"),
    absolute: true,
  });
  return log === undefined ? undefined : { id, log };
}

/** Resumes a run's session. Its log must then be whole, and hold each entry that the run had shown. */
export async function expectResumes(world: World, run: Outcome): Promise<void> {
  const shown = eventsOf(run).filter(({ seq, from }) => seq >= 0 && !from);
  if (!shown.some(({ type }) => type === "user")) return;
  const { id, log } = sessionOf(world, run);
  const resumed = await world.run(["-r", id, "resume it"]);
  expect(resumed.result).toMatchObject({ exitCode: 0, answer: "Done." });
  const stored = Bun.JSONL.parse(readFileSync(log)) as any[];
  expect(readFileSync(log, "utf8").split("\n")).toHaveLength(stored.length + 1);
  expect(stored.map(({ seq }) => seq)).toEqual([...stored.keys()]);
  expect(Bun.deepEquals(stored.slice(0, shown.length), shown)).toBe(true);
  // What a result says was written is on the disk.
  for (const { tool, ok, summary } of stored) {
    if (tool === "write_file" && ok && !summary.endsWith("old.txt")) expect(world.exists(summary)).toBe(true);
  }
  expect(world.server.problems).toEqual([]);
  world.requests.length = 0;
}

/** Undoes the latest turn. A change that a killed run cannot prove to be its own needs `force`, and no other does. */
export async function undo(world: World): Promise<any> {
  const { result } = await world.run("undo");
  if (!(result.data?.kept.length > 0)) return result;
  const reasons = JSON.stringify(result.panel).match(/: it [a-z ]+/g);
  expect(new Set(reasons)).toEqual(new Set([": it may hold your own changes"]));
  return (await world.run(["undo", "force"])).result;
}
