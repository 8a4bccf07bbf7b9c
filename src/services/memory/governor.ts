import { join } from "node:path";
import { Effect, Schema } from "effect";
import type { UserError } from "../../domain/errors";
import { answerText } from "../../domain/message-text";
import { writeAtomically } from "../../host/atomic-write";
import { tryLock } from "../../host/lock";
import { readDocument } from "../config/document";
import { Trust } from "../config/trust";
import { notify } from "../frontend/events";
import { Project } from "../project/project";
import { Provider } from "../provider/provider";
import { listSessions } from "../session/locate";
import { currentChecks, openStore } from "./keeping";
import { decodeAnswer, type Scope } from "./memo";
import { attempt, type MemoryStore, refuseNewer, type StoredMemo, VERSION } from "./store";
import { Actions, listing, planOf, TIDY_PROMPT } from "./tidying";

const INTERVAL_MS = 24 * 60 * 60 * 1000;
const MIN_SESSIONS = 5;
const STATE = ".governance.json";

const State = Schema.Struct({ version: Schema.Literal(VERSION), lastRun: Schema.Finite, runs: Schema.Int });
type State = typeof State.Type;

/** The project keeps the state, unless it has no memory of its own. */
const keeperOf = (memos: readonly StoredMemo[]): Scope =>
  memos.some(({ scope }) => scope === "project") ? "project" : "user";

/** A damaged record counts as none. */
export const governanceOf = Effect.fnUntraced(function* (store: MemoryStore, memos: readonly StoredMemo[]) {
  const path = join(store.folder(keeperOf(memos)), STATE);
  const data = (yield* Effect.orElseSucceed(readDocument(path), () => undefined))?.data;
  yield* refuseNewer(path, data);
  const state: State = Schema.is(State)(data) ? data : { version: VERSION, lastRun: 0, runs: 0 };
  return state;
});

/** The MemoryGovernor: when its gates are open, one request tidies the memories. */
export const govern = Effect.fnUntraced(function* () {
  const store = yield* openStore;
  const all = (yield* store.read).memos;
  const keeper = keeperOf(all);
  // What an untrusted project planted must have no say over the user's own memories.
  const memos = (yield* Trust).trusted() ? all : all.filter(({ scope }) => scope === keeper);
  const isDue = ({ lastRun }: State): boolean =>
    Date.now() - lastRun > INTERVAL_MS && memos.some(({ modified }) => modified > lastRun);
  if (memos.length < 2 || !isDue(yield* governanceOf(store, all))) return;
  if (listSessions(yield* Project).length < MIN_SESSIONS) return;

  const lock = attempt(() => tryLock(store.pathIn(keeper, ".governance.lock")));
  if (!(yield* Effect.acquireRelease(lock, (unlock) => Effect.sync(() => unlock?.())))) return;
  const state = yield* governanceOf(store, all);
  if (!isDue(state)) return;
  const record = (runs: number): Effect.Effect<void, UserError> =>
    attempt(() =>
      writeAtomically(store.pathIn(keeper, STATE), JSON.stringify({ ...state, lastRun: Date.now(), runs })),
    );
  // Before the request too, so that one which fails is not paid for again after every turn.
  yield* record(state.runs);

  const messages = [{ type: "user", text: listing(memos, Date.now()), seq: -1, time: 0 } as const];
  const reply = yield* (yield* Provider).complete({ system: TIDY_PROMPT, tools: [], messages, cause: "memory" });
  const actions = reply.stop === "end" ? decodeAnswer(Actions, answerText(reply)) : undefined;
  const plan = actions && planOf(actions, memos, yield* currentChecks);
  if (!plan) return yield* notify("info", "Memory was not tidied, as the model's answer could not be used.");

  const now = (yield* store.read).memos;
  const isUntouched = (memo: StoredMemo): boolean =>
    now.some(({ path, modified }) => path === memo.path && modified === memo.modified);
  if (![...plan.save, ...plan.remove].every(isUntouched)) return;
  yield* store.change(plan.save, plan.remove);
  yield* record(state.runs + 1);
  if (plan.save.length + plan.remove.length === 0) return;
  yield* notify(
    "info",
    `Tidied memory: ${plan.save.length} rewritten, ${plan.remove.length} removed. The old texts are archived.`,
  );
}, Effect.scoped);
