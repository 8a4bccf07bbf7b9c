import { existsSync } from "node:fs";
import { Effect } from "effect";
import { addToBill, EMPTY_BILL, formatCost } from "../../domain/bill";
import { diffOf } from "../../domain/diff";
import type { ReceiptEntry } from "../../domain/entries/evidence";
import type { Entry } from "../../domain/entry";
import type { ChangedFile } from "../../services/checkpoint/turn-changes";
import { Project } from "../../services/project/project";
import { Session } from "../../services/session/session";
import { checksOf } from "./checks";
import { ignoredAmong } from "./ignored";
import { receiptPanel } from "./receipt-panel";
import { testsRemoved, testsSkipped, type TextChange } from "./test-changes";

/** Lines are counted in this much text, so that a turn which moves a whole tree still ends at once. */
const MAX_COMPARED_BYTES = 32 * 1024 * 1024;

/** Records and shows what a turn changed and checked. */
export const issueReceipt = Effect.fnUntraced(function* (all: readonly ChangedFile[], turn: readonly Entry[]) {
  const session = yield* Session;
  const project = yield* Project;
  const ignored = yield* ignoredAmong(all);
  const changed = all.filter(({ path }) => !ignored.has(path));
  const texts: TextChange[] = [];
  let compared = 0;

  const files = changed.map((file): ReceiptEntry["files"][number] => {
    const path = project.show(file.path);
    if (!file.saved || compared > MAX_COMPARED_BYTES) return { path, change: "modified" };
    const [old, now] = [file.before(), file.after()];
    const change = !old ? "added" : now ? "modified" : "deleted";
    compared += (old?.length ?? 0) + (now?.length ?? 0);
    if (old?.includes(0) || now?.includes(0)) return { path, change };
    const text = { path, before: new TextDecoder().decode(old), after: new TextDecoder().decode(now) };
    texts.push(text);
    const { added, removed } = diffOf(path, text.before, text.after);
    return { path, change, lines: { added, removed } };
  });

  const { checks, unchecked } = checksOf(turn, changed);
  const bill = turn.reduce((sum, entry) => (entry.type === "usage" ? addToBill(sum, entry) : sum), EMPTY_BILL);
  const receipt = yield* session.append({
    type: "receipt",
    files,
    ignored: all
      .filter(({ path }) => ignored.has(path))
      .map(({ path }) => ({ path: project.show(path), deleted: !existsSync(path) })),
    checks,
    unchecked: unchecked.map(({ path }) => project.show(path)),
    testsRemoved: testsRemoved(texts),
    testsSkipped: testsSkipped(texts),
    cost: bill.unpriced > 0 ? null : bill.cost,
  });
  session.signal({ type: "panel", panel: receiptPanel(receipt, formatCost(bill)) });
});
