import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { Effect, type Scope, Semaphore } from "effect";
import { isWithin } from "../../domain/access";
import { ownStagedName } from "../../host/atomic-write";
import { type Change, isFolder, readContent, sameState, stateOf, whyUnsaved } from "./file-state";
import { copyFromGit } from "./git-facts";
import { latestMark, record, type Step } from "./journal";
import type { Places } from "./left-out";
import { makePace } from "./pace";
import { holdRun, PENDING, type Pending, recordGaps, recover, withoutOthers } from "./pending";
import { scan } from "./scan";
import { Store } from "./store";
import { diffTrees, loadTree, type Node, nodesOf, type Row, saveTree } from "./tree";
import { dropOldStores, LATEST, MAX_STORE_BYTES, trim } from "./trim";

const MAX_ENTRIES = 200_000;
/** The new content of one snapshot: at most the first, and at least the second however full the store is. */
const [MAX_NEW_BYTES, MIN_NEW_BYTES] = [512 * 1024 * 1024, 32 * 1024 * 1024];

/** A step between its two snapshots. */
export interface Watch {
  /** Records what changed. */
  readonly end: Effect.Effect<void>;
  /** Notes that the step is still running, in case we die. */
  beat(): void;
}

/**
 * Keeps one timeline of the project. Each snapshot is compared with the one before, and the difference goes to one of
 * the steps that were running, or to nobody. So steps can overlap, and no lock spans any of them. A failure of the
 * store is a defect, which the caller turns into a warning or an error.
 */
export class Recorder {
  private readonly run = crypto.randomUUID();
  private readonly oneAtATime = Semaphore.makeUnsafe(1).withPermit;
  private tree: Node | undefined;
  /** The steps that may change any file, oldest first. `late` once their turn is over. */
  private readonly running = new Map<Step, { late: boolean }>();
  private watches = 0;
  /** Where the journal stood when the latest snapshot began. */
  private mark = 0;
  private scanning = false;

  private constructor(
    readonly places: Places,
    readonly store: Store,
  ) {}

  static readonly open = Effect.fnUntraced(function* (
    places: Places,
    folder: string,
  ): Effect.fn.Return<Recorder, never, Scope.Scope> {
    const isNew = !existsSync(folder);
    const recorder = new Recorder(places, new Store(folder));
    const release = holdRun(recorder.store, recorder.run);
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        recorder.store.database.close();
        release?.();
      }),
    );
    if (isNew) dropOldStores(folder);
    else yield* recorder.catchUp();
    return recorder;
  });

  /** Brings the journal up to date: with steps that still run, that failed, or whose process died. */
  catchUp(): Effect.Effect<void> {
    return Effect.gen({ self: this }, function* () {
      recordGaps(this.store, this.places.root);
      if (this.running.size > 0) yield* this.snapshot();
      yield* recover(this.store, ({ step, tree, paths = [], mark = 0 }) =>
        Effect.gen({ self: this }, function* () {
          if (!tree) return this.compare(paths);
          yield* this.snapshot();
          return withoutOthers(this.store, step, mark, yield* this.between(loadTree(tree, this.store), this.tree));
        }),
      );
    });
  }

  /** Takes the first snapshot, which is the slow one, before any step needs it. */
  prepare(): Effect.Effect<void> {
    return this.tree ? Effect.void : this.snapshot();
  }

  /** From now on, the user is as likely as a background job to be the one who changes a file. */
  endTurn(): Effect.Effect<void> {
    if (![...this.running.values()].some(({ late }) => !late)) return Effect.void;
    return Effect.map(this.snapshot(), () => this.running.forEach((state) => (state.late = true)));
  }

  /** Begins a step that may change any file. */
  watchAll(step: Step): Effect.Effect<Watch> {
    const end = this.snapshot({ ends: step }).pipe(Effect.ensuring(Effect.sync(() => this.running.delete(step))));
    return Effect.as(this.snapshot({ begins: step }), { end, beat: () => this.notePending() });
  }

  /** Begins a step that changes only these real paths, and makes their missing folders. */
  watchPaths(step: Step, named: readonly string[]): Effect.Effect<Watch> {
    return Effect.gen({ self: this }, function* () {
      if (this.running.size > 0) yield* this.snapshot();
      const all = new Set(named);
      for (const path of all) if (!existsSync(dirname(path))) all.add(dirname(path));
      const paths = [...all].map((path) => ({ path, before: stateOf(path, this.store.keep) }));
      const key = `${PENDING}${this.run}/${this.watches++}`;
      const beat = (): void =>
        this.store.atomically(() =>
          this.store.setFact(key, { step, paths, staged: ownStagedName(), alive: Date.now() } satisfies Pending),
        );
      beat();
      const end = Effect.gen({ self: this }, function* () {
        const changes = this.compare(paths);
        this.store.atomically(() => {
          record(this.store, step, changes);
          this.store.setFact(key, undefined);
        });
        if (this.running.size > 0) yield* this.snapshot({ except: all });
        trim(this.store);
      });
      return { end, beat };
    });
  }

  /** Takes a snapshot. What changed since the last one goes to the step that `ends`, or else to the newest one. */
  snapshot(moment: { begins?: Step; ends?: Step; except?: ReadonlySet<string> } = {}): Effect.Effect<void> {
    const take = Effect.gen({ self: this }, function* () {
      const { store, places, running } = this;
      const latest = this.tree ? undefined : store.facts<Row>(LATEST)[0]?.[1];
      const previous = this.tree ?? (latest && loadTree(latest, store));
      const room = isWithin(places.root, places.home) ? 0 : MAX_STORE_BYTES - store.usedBytes();
      const bytes = Math.max(MIN_NEW_BYTES, Math.min(MAX_NEW_BYTES, room));
      const mark = latestMark(store);
      this.scanning = true;
      const tree = yield* scan(places, previous, store, { entries: MAX_ENTRIES, bytes }).pipe(
        Effect.ensuring(Effect.sync(() => (this.scanning = false))),
      );
      const owner = moment.ends ?? [...running.keys()].at(-1);
      const unsure = owner && running.get(owner)?.late;
      const changes = owner ? withoutOthers(store, owner, this.mark, yield* this.between(previous, tree)) : [];
      const row = saveTree(tree, store);

      this.tree = tree;
      this.mark = mark;
      if (moment.ends) running.delete(moment.ends);
      store.atomically(() => {
        const own = changes.filter(({ path }) => !moment.except?.has(path)).map((change) => ({ unsure, ...change }));
        if (owner) record(store, owner, own);
        store.setFact(LATEST, row);
        this.notePending(moment.begins);
      });
      if (moment.begins) running.set(moment.begins, { late: false });
      if (changes.length > 0) trim(store);
    });
    return this.oneAtATime(take);
  }

  /** Saves the contents for which git stands in. With `restMs`, the work is spread out and gives way to snapshots. */
  copyAll(restMs = 0, maxBytes = MAX_STORE_BYTES): Effect.Effect<void> {
    return Effect.gen({ self: this }, function* () {
      const { store, tree } = this;
      const pace = makePace(restMs);
      for (const [path, node] of tree ? nodesOf(this.places.root, tree) : []) {
        const bytes = isFolder(node) || whyUnsaved(node) || store.has(node.id) ? undefined : readContent(path, node);
        if (bytes) store.keep(bytes);
        if (!pace.due()) continue;
        store.flush();
        if (store.usedBytes() > maxBytes) return;
        do yield* pace.rest;
        while (restMs > 0 && this.scanning);
      }
      store.flush();
    });
  }

  /** What the latest snapshot left out, and why. */
  *leftOut(): Generator<readonly [path: string, why: string]> {
    for (const [path, node] of this.tree ? nodesOf(this.places.root, this.tree) : []) {
      const why = whyUnsaved(node);
      if (why) yield [path, why];
    }
  }

  private notePending(step = [...this.running.keys()].at(-1)): void {
    const { tree, store, mark } = this;
    const pending = step && tree && { step, tree: saveTree(tree, store), mark, alive: Date.now() };
    store.setFact(`${PENDING}${this.run}/all`, pending satisfies Pending | undefined);
  }

  private compare(paths: readonly Change[]): Change[] {
    return paths
      .map(({ path, before }) => ({ path, before, after: stateOf(path, this.store.keep) }))
      .filter(({ before, after }) => !sameState(before, after));
  }

  private between(before: Node | undefined, after: Node | undefined): Effect.Effect<Change[]> {
    const { root, projectFolder } = this.places;
    const changes = diffTrees(root, before, after, []).filter(({ path }) => path !== projectFolder);
    const states = changes.flatMap((change) => [change.before, change.after]).filter((state) => state !== undefined);
    return Effect.as(copyFromGit(root, states, this.store), changes);
  }
}
