import { Effect } from "effect";
import type { Display } from "../domain/display";
import { oneLine } from "../domain/plain-text";
import { isFolder, sameState } from "../services/checkpoint/file-state";
import { headOf } from "../services/checkpoint/git-facts";
import { netChanges, type Recorded, settle } from "../services/checkpoint/journal";
import type { Recorder } from "../services/checkpoint/recorder";
import { type Item, planRestore, restore } from "../services/checkpoint/restore";
import { isAboutFile } from "../services/checkpoint/turn-changes";
import { Prompter } from "../services/frontend/prompter";
import type { CommandResult } from "./command";
import { diffBlocks } from "./diff";

/** What to do with a file that was changed since. With nothing, the user is asked, or else it is left for later. */
export type OnClash = "force" | "keep" | "";

const MAX_LISTED = 30;
const DONE = { undo: "Undid", redo: "Redid", rewind: "Rewound files to before" };

/** Lists the files, asks if somebody is there, and puts them back. `data.cancelled` when nothing was tried. */
export const takeBack = Effect.fnUntraced(function* (
  recorder: Recorder,
  changes: readonly Recorded[],
  name: keyof typeof DONE,
  given: OnClash,
  subject = changes[0]?.step.turn.title ?? "",
): Effect.fn.Return<CommandResult & { readonly cancelled?: boolean }, never, Prompter> {
  const { store, places } = recorder;
  const prompter = yield* Prompter;
  const title = `"${oneLine(subject, 60)}"`;
  const net = netChanges(changes);
  const shown = planRestore(net, store);
  const lines = (items: readonly Item[]): Display[] => listing(items, places.show);

  const [before, now] = [changes.find(({ step }) => step.head)?.step.head, yield* headOf(places.root)];
  const moved: Display[] = [];
  if (before && before !== now) {
    const text = `HEAD has moved from ${before.slice(0, 8)} to ${now?.slice(0, 8) ?? "nowhere"}. This restores working files, not git's history.`;
    moved.push({ kind: "text", tone: "warning", text });
  }

  let onClash = given;
  if (prompter.present) {
    const clashes = shown.some(({ status }) => status === "clash");
    const choices = [
      { value: "keep", label: clashes ? "Yes, but keep the files that clash" : "Yes" },
      ...(clashes ? [{ value: "force", label: "Yes, and overwrite the files that clash" }] : []),
    ];
    const no = { value: "no", label: "No" };
    const preview = shown.filter(({ status }) => status === "clash" || (status === "ready" && name === "rewind"));
    const answer = yield* prompter.choose({
      title: `${name === "rewind" ? "Rewind files to before" : name === "undo" ? "Undo" : "Redo"} ${title}?`,
      blocks: [...moved, ...lines(shown), ...diffBlocks(recorder, preview, "back")],
      options: moved.length > 0 ? [no, ...choices] : [...(given === "force" ? choices.toReversed() : choices), no],
    });
    if (answer !== "keep" && answer !== "force") {
      return { panel: { title: "", blocks: [{ kind: "text", text: "Nothing was changed." }] }, cancelled: true };
    }
    onClash = answer;
  } else if (moved.length > 0 && !given) {
    const text = `Nothing was changed. To go on all the same, add \`keep\` to the ${name} command.`;
    return {
      panel: { title, blocks: [...moved, ...lines(shown), { kind: "text", text }] },
      failed: true,
      cancelled: true,
    };
  }

  // The files may have changed while the question was open, and an answer covers only what was shown.
  const items = prompter.present ? planRestore(net, store) : shown;
  const isAgreed = (item: Item, index: number): boolean =>
    item.status === "clash" ? onClash === "force" && sameState(item.now, shown[index]?.now) : item.status !== "lost";
  const agreed = items.filter(isAgreed);
  const { session } = changes[0]!.step.turn;
  const turn = { started: Date.now(), session, title: subject, kind: name === "redo" ? "work" : "undo" } as const;
  const failed = yield* restore(recorder, turn, agreed);

  const tried = new Set(agreed);
  const outcome = items.map((item): Item => {
    if (failed.has(item.path)) return { ...item, status: "lost", why: failed.get(item.path) };
    return tried.has(item) && item.status === "clash" ? { ...item, status: "ready", why: undefined } : item;
  });
  const open = new Set(
    outcome.filter(({ path, status }) => !onClash && (status === "clash" || failed.has(path))).map(({ path }) => path),
  );
  settle(
    store,
    changes.filter(({ path, step }) => !open.has(path) && (name !== "rewind" || step.turn.kind === "work")),
  );

  const paths = (status: Item["status"]): string[] =>
    outcome.filter((item) => item.status === status).map(({ path }) => places.show(path));
  const [restored, kept, lost] = [paths("ready"), paths("clash"), paths("lost")];
  const next = [
    ...(restored.length > 0 && name !== "redo" ? ["/redo takes this back."] : []),
    ...(open.size > 0
      ? [`Run ${name} again with \`force\` to overwrite what was kept, or with \`keep\` to move on.`]
      : []),
    ...(restored.length + kept.length + lost.length === 0 ? ["The files were as before already."] : []),
  ];
  const hint: Display[] = next.length > 0 ? [{ kind: "text", tone: "dim", text: next.join(" ") }] : [];
  const whole = kept.length + lost.length === 0;
  const heading = whole
    ? `${DONE[name]} ${title}`
    : restored.length > 0
      ? `${DONE[name]} ${title}, in part`
      : `Could not ${name} ${title}`;
  return {
    panel: { title: heading, blocks: [...moved, ...lines(outcome), ...hint] },
    data: { restored, kept, lost },
    failed: open.size + lost.length > 0,
  };
});

/** Groups of lines: what clashes or is lost, then the changes by what made them. */
function listing(items: readonly Item[], show: (path: string) => string): Display[] {
  const groups = Map.groupBy(
    // A folder is worth a line only if it is in trouble, or no file is.
    items.filter((item, _, all) => item.status !== "already" && (isAboutFile(item) || item.why || all.length < 4)),
    ({ status, during }) => {
      if (status === "ready") return during ? `Changed while \`${during}\` ran:` : "";
      return status === "clash" ? "Clashes, so it is kept:" : "Cannot be restored:";
    },
  );
  return [...groups].map(([heading, group]) => {
    const rows = group.slice(0, MAX_LISTED).map(({ path, before, now, why }) => {
      const name = show(path) + (isFolder(before ?? now) ? "/" : "");
      return why ? `  ${name}: ${why}` : `  ${before ? "restore" : "delete "} ${name}`;
    });
    if (group.length > rows.length) rows.push(`  and ${group.length - rows.length} more`);
    const text = [heading, ...rows].filter(Boolean).join("\n");
    return group[0]?.why ? { kind: "text", tone: "warning", text } : { kind: "text", text };
  });
}
