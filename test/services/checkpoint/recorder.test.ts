import { afterEach, expect, test } from "bun:test";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Effect } from "effect";
import * as fc from "fast-check";
import { changesSince, latestTurn, netChanges, type Step } from "../../../src/services/checkpoint/journal";
import { Recorder } from "../../../src/services/checkpoint/recorder";
import { planRestore, restore } from "../../../src/services/checkpoint/restore";
import { scan } from "../../../src/services/checkpoint/scan";
import { nodesOf } from "../../../src/services/checkpoint/tree";
import { dropOldStores, keptSince, trim } from "../../../src/services/checkpoint/trim";
import { placesAt } from "../../../src/services/project/project";
import { listing } from "./listing";
import { check } from "../../support/fuzz";

const tops: string[] = [];
afterEach(() => tops.splice(0).forEach((top) => fs.rmSync(top, { recursive: true })));

function withRecorder(work: (recorder: Recorder, root: string) => Promise<void>) {
  const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "bettercode-undo-")));
  tops.push(top);
  const root = join(top, "project");
  fs.mkdirSync(root);
  const opened = Recorder.open(placesAt(root), join(top, "stores/own"));
  return run(Effect.scoped(Effect.flatMap(opened, (recorder) => Effect.promise(() => work(recorder, root)))));
}

const run = Effect.runPromise;
const step = (started: number, during?: string): Step => ({
  turn: { started, session: "s", title: "", kind: "work" },
  callId: "c",
  during,
});

async function command(recorder: Recorder, turn: number, work: () => void) {
  const watch = await run(recorder.watchAll(step(turn, "a command")));
  work();
  await run(watch.end);
}

async function takeBack(recorder: Recorder, kind: "work" | "undo") {
  const items = planRestore(netChanges(latestTurn(recorder.store, kind, "s")), recorder.store);
  expect(items.filter(({ status }) => status !== "ready")).toEqual([]);
  expect([...(await run(restore(recorder, { ...step(99).turn, kind: "undo" }, items)))]).toEqual([]);
}

const path = fc
  .array(fc.constantFrom("a", "b", "说 明", "-\n*"), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join("/"));
const operation = fc.record({
  kind: fc.constantFrom("write", "write", "write", "tool", "remove", "rename", "mode", "link", "folder"),
  path,
  other: path,
  // Often of one size, so that only the time can tell two versions apart.
  bytes: fc.uint8Array({ maxLength: 2 }),
  mode: fc.constantFrom(0o755, 0o700, 0o751),
});
type Operation = typeof operation extends fc.Arbitrary<infer A> ? A : never;

function apply(root: string, { kind, path: name, other, bytes, mode }: Operation) {
  const target = join(root, name);
  try {
    if (kind !== "remove" && kind !== "mode") fs.mkdirSync(dirname(target), { recursive: true });
    if (kind === "write" || kind === "tool") fs.writeFileSync(target, bytes);
    else if (kind === "remove") fs.rmSync(target, { recursive: true });
    else if (kind === "rename") fs.renameSync(join(root, other), target);
    else if (kind === "mode") fs.chmodSync(target, mode);
    else if (kind === "link") fs.symlinkSync(other, target);
    else fs.mkdirSync(target);
  } catch {
    // As for a real command, some of these are impossible.
  }
}

test("property: random edits and commands on a random tree are undone, and redone, byte for byte", async () => {
  const operations = fc.array(operation, { maxLength: 12, size: "max" });
  await check(
    fc.asyncProperty(operations, fc.array(operations, { minLength: 1, maxLength: 3 }), (initial, commands) =>
      withRecorder(async (recorder, root) => {
        for (const one of initial) apply(root, one);
        const before = listing(root);
        for (const [first, ...rest] of commands) {
          if (first?.kind === "tool") {
            const watch = await run(recorder.watchPaths(step(1), [placesAt(root).resolve(first.path)]));
            apply(root, first);
            await run(watch.end);
          }
          await command(recorder, 1, () => rest.forEach((one) => apply(root, one)));
        }
        const after = listing(root);
        await takeBack(recorder, "work");
        expect(listing(root)).toEqual(before);
        await takeBack(recorder, "undo");
        expect(listing(root)).toEqual(after);
      }),
    ),
    { numRuns: 150 },
  );
});

test("overlapping steps each get their own changes, and a job's after its turn are unsure", () =>
  withRecorder(async (recorder, root) => {
    const touch = (name: string) => fs.writeFileSync(join(root, name), name);
    const job = await run(recorder.watchAll(step(1, "job")));
    touch("job early");
    await run(recorder.endTurn());
    touch("job late");
    const tool = await run(recorder.watchPaths(step(2), [join(root, "tool")]));
    touch("tool");
    await run(tool.end);
    await command(recorder, 2, () => touch("command"));
    await run(job.end);
    touch("user");
    await command(recorder, 3, () => {});

    const seen = changesSince(recorder.store, "s", 0).map((one) => [
      one.path.slice(root.length + 1),
      one.step.turn.started,
      !!one.unsure,
    ]);
    expect(seen).toEqual([
      ["job early", 1, false],
      ["job late", 1, true],
      ["tool", 2, false],
      ["command", 2, false],
    ]);
  }));

test("undo never writes through a folder that has since become a link, nor into a hard link that a command made", () =>
  withRecorder(async (recorder, root) => {
    for (const folder of ["src", "../outside"]) fs.mkdirSync(join(root, folder));
    for (const name of ["src/a", "b", "c"]) fs.writeFileSync(join(root, name), name);
    await command(recorder, 1, () => {
      for (const name of ["src/a", "b"]) fs.rmSync(join(root, name));
      fs.linkSync(join(root, "c"), join(root, "b"));
    });
    fs.rmdirSync(join(root, "src"));
    fs.symlinkSync("../outside", join(root, "src"));

    const items = planRestore(netChanges(latestTurn(recorder.store, "work", "s")), recorder.store);
    const failed = await run(restore(recorder, step(2).turn, items));
    expect([...failed]).toEqual([[join(root, "src/a"), "its folder has become a link"]]);
    expect(fs.readdirSync(join(root, "../outside"))).toEqual([]);
    expect(["b", "c"].map((name) => fs.readFileSync(join(root, name), "utf8"))).toEqual(["b", "c"]);
  }));

test("in a large tree, a change that keeps size and time of writing is seen, and nothing else is", () =>
  withRecorder(async (recorder, root) => {
    const file = (index: number) => join(root, `说明 ${index}`);
    for (let index = 0; index < 2100; index++) fs.writeFileSync(file(index), "a");
    fs.utimesSync(file(7), 1000, 1000);
    // Until the files are old enough for their times to be trusted, each snapshot reads them again.
    do await run(recorder.snapshot());
    while (Date.now() < fs.statSync(file(7)).ctimeMs + 50);
    await command(recorder, 1, () => {
      fs.writeFileSync(file(7), "b");
      fs.utimesSync(file(7), 1000, 1000);
      fs.chmodSync(file(2000), 0o700);
    });
    const changed = changesSince(recorder.store, "s", 0).map((change) => change.path);
    expect(changed.sort()).toEqual([file(2000), file(7)]);
  }));

test.skipIf(process.getuid?.() === 0)("what cannot be read is named, and read-only files and folders come back", () =>
  withRecorder(async (recorder, root) => {
    fs.mkdirSync(join(root, "folder"));
    for (const name of ["folder/a", "hidden"]) fs.writeFileSync(join(root, name), "old");
    fs.chmodSync(join(root, "hidden"), 0);
    await command(recorder, 1, () => {
      fs.writeFileSync(join(root, "folder/a"), "new");
      fs.writeFileSync(join(root, "folder/b"), "new");
      fs.chmodSync(join(root, "folder/a"), 0o444);
      fs.chmodSync(join(root, "folder"), 0o555);
    });
    expect([...recorder.leftOut()]).toEqual([[join(root, "hidden"), "it could not be read"]]);
    await takeBack(recorder, "work");
    expect(listing(join(root, "folder"))).toEqual({ a: "100644 old" });
  }),
);

test.skipIf(process.platform !== "linux")("a name that is not UTF-8 is named as left out", () =>
  withRecorder(async (recorder, root) => {
    fs.writeFileSync(Buffer.concat([Buffer.from(`${root}/`), Buffer.from([0xbf, 0xe2])]), "");
    await run(recorder.snapshot());
    expect([...recorder.leftOut()].map(([, why]) => why)).toEqual(["its name is not UTF-8"]);
  }),
);

test("at its limits a snapshot keeps the small and the shallow", () =>
  withRecorder(async (recorder, root) => {
    fs.mkdirSync(join(root, "many"));
    for (let index = 0; index < 20; index++) fs.writeFileSync(join(root, `many/${index}`), "");
    fs.writeFileSync(join(root, "big"), "x".repeat(100));
    fs.writeFileSync(join(root, "small"), "x".repeat(10));
    const tree = await run(scan(recorder.places, undefined, recorder.store, { entries: 10, bytes: 105 }));
    const leftOut = [...nodesOf(root, tree)].filter(([, { id }]) => id.startsWith("!")).map(([, { name }]) => name);
    expect(leftOut.sort()).toEqual(["big", "many"]);
  }));

test("equal contents are stored once, and a full store drops its oldest turns", () =>
  withRecorder(async (recorder, root) => {
    const { store } = recorder;
    const version = (turn: number) => Buffer.alloc(100_000, turn);
    for (let turn = 1; turn <= 10; turn++) {
      await command(recorder, turn, () =>
        ["a", "b", "c"].forEach((name) => fs.writeFileSync(join(root, name), version(turn))),
      );
    }
    expect(store.usedBytes()).toBeWithin(1_000_000, 1_200_000);
    trim(store, 600_000);
    expect(store.usedBytes()).toBeLessThan(450_000);
    expect(keptSince(store)).toBe(changesSince(store, "s", 0)[0]!.step.turn.started);
    await takeBack(recorder, "work");
    expect(fs.readFileSync(join(root, "a")).equals(version(9))).toBe(true);
  }));

test("past the total, the stores that have long gone unused are removed", () =>
  withRecorder(async ({ store }) => {
    const stores = dirname(store.folder);
    for (const [name, days] of [
      ["today", 0],
      ["week", 7],
      ["month", 30],
    ] as const) {
      const file = join(stores, name, "store.sqlite");
      fs.mkdirSync(dirname(file));
      fs.writeFileSync(file, Buffer.alloc(100_000));
      fs.utimesSync(file, new Date(), new Date(Date.now() - days * 86_400_000));
    }
    dropOldStores(store.folder, 290_000);
    expect(fs.readdirSync(stores).sort()).toEqual(["own", "today", "week"]);
  }));

test("an undo that was killed between removing a link and making the folder again can be finished", async () => {
  let [project, store] = ["", ""];
  await withRecorder(async (recorder, root) => {
    [project, store] = [root, recorder.store.folder];
    fs.mkdirSync(join(root, "lib"));
    await command(recorder, 1, () => {
      fs.rmdirSync(join(root, "lib"));
      fs.symlinkSync("elsewhere", join(root, "lib"));
    });
    await run(recorder.watchPaths({ turn: { ...step(2).turn, kind: "undo" }, callId: "" }, [join(root, "lib")]));
    fs.unlinkSync(join(root, "lib"));
  });
  const reopened = Recorder.open(placesAt(project), store);
  await run(Effect.scoped(Effect.flatMap(reopened, (recorder) => Effect.promise(() => takeBack(recorder, "work")))));
  expect(fs.lstatSync(join(project, "lib")).isDirectory()).toBe(true);
});
