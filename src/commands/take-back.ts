import { Effect } from "effect";
import type { Display } from "../domain/display";
import { oneLine } from "../domain/plain-text";
import { isFolder, sameState } from "../services/checkpoint/file-state";
import { headOf } from "../services/checkpoint/git-facts";
import { netChanges, type Recorded, settle, type Turn } from "../services/checkpoint/journal";
import type { Recorder } from "../services/checkpoint/recorder";
import { type Item, planRestore, restore } from "../services/checkpoint/restore";
import { isAboutFile } from "../services/checkpoint/turn-changes";
import { Prompter, type Question } from "../services/frontend/prompter";
import { type CommandResult, says } from "./command";
import { diffBlocks } from "./diff";

/** What to do with a file that was changed since. With nothing, the user is asked, or else it is left for later. */
export type OnClash = "force" | "keep" | "";

const WORDS = {
  undo: { ask: "Undo", done: "Undid" },
  redo: { ask: "Redo", done: "Redid" },
  rewind: { ask: "Rewind files to before", done: "Rewound files to before" },
};
type Name = keyof typeof WORDS;
type Show = (path: string) => string;

const MAX_LISTED = 30;

/** Lists the files, asks if somebody is there, and puts them back. It is `cancelled` when nothing was tried. */
export const takeBack = Effect.fnUntraced(function* (
  recorder: Recorder,
  changes: readonly Recorded[],
  name: Name,
  given: OnClash,
  subject: Pick<Turn, "title" | "session"> = changes[0]!.step.turn,
): Effect.fn.Return<CommandResult & { readonly cancelled?: boolean }, never, Prompter> {
  const { store, places } = recorder;
  const prompter = yield* Prompter;
  const title = `"${oneLine(subject.title, 60)}"`;
  const shown = planRestore(netChanges(changes), store);
  const moved = headWarning(changes, yield* headOf(places.root));
  const blocks = [...moved, ...listing(shown, places.show)];

  let onClash = given;
  if (prompter.present) {
    const preview = shown.filter(({ status }) => status === "clash" || (status === "ready" && name === "rewind"));
    const answer = yield* prompter.choose({
      title: `${WORDS[name].ask} ${title}?`,
      blocks: [...blocks, ...(yield* diffBlocks(recorder, preview, "back"))],
      options: optionsFor(shown, given, moved.length > 0),
    });
    if (answer !== "keep" && answer !== "force") return { ...says("Nothing was changed."), cancelled: true };
    onClash = answer;
  } else if (moved.length > 0 && !given) {
    const text = `Nothing was changed. To go on all the same, add \`keep\` to the ${name} command.`;
    return { panel: { title, blocks: [...blocks, { kind: "text", text }] }, failed: true, cancelled: true };
  }

  // The files may have changed while the question was open, and an answer covers only what was shown.
  const items = (prompter.present ? planRestore(shown, store) : shown).map((item, index): Item => {
    const forced = item.status === "clash" && onClash === "force" && sameState(item.now, shown[index]?.now);
    return forced ? { ...item, status: "ready", why: undefined } : item;
  });
  const turn: Turn = { ...subject, started: Date.now(), kind: name === "redo" ? "work" : "undo" };
  const agreed = items.filter(({ status }) => status === "ready" || status === "already");
  const failed = yield* restore(recorder, turn, agreed);

  const unfinished = items.filter(({ path, status }) => !onClash && (status === "clash" || failed.has(path)));
  const open = new Set(unfinished.map(({ path }) => path));
  const done = changes.filter(({ path, step }) => !open.has(path) && (name !== "rewind" || step.turn.kind === "work"));
  settle(store, done);
  const outcome = items.map((item): Item =>
    failed.has(item.path) ? { ...item, status: "lost", why: failed.get(item.path) } : item,
  );
  return report(outcome, { name, title, moved, unfinished: open.size > 0 }, places.show);
});

function headWarning(changes: readonly Recorded[], now: string | undefined): Display[] {
  const before = changes.find(({ step }) => step.head)?.step.head;
  if (!before || before === now) return [];
  const move = `HEAD has moved from ${before.slice(0, 8)} to ${now?.slice(0, 8) ?? "nowhere"}.`;
  return [{ kind: "text", tone: "warning", text: `${move} This restores working files, not git's history.` }];
}

function optionsFor(items: readonly Item[], given: OnClash, headMoved: boolean): Question["options"] {
  const keep = { value: "keep", label: "Yes, but keep the files that clash" };
  const force = { value: "force", label: "Yes, and overwrite the files that clash" };
  const either = given === "force" ? [force, keep] : [keep, force];
  const yes = items.some(({ status }) => status === "clash") ? either : [{ value: "keep", label: "Yes" }];
  const no = { value: "no", label: "No" };
  return headMoved ? [no, ...yes] : [...yes, no];
}

function report(
  outcome: readonly Item[],
  { name, title, moved, unfinished }: { name: Name; title: string; moved: readonly Display[]; unfinished: boolean },
  show: Show,
): CommandResult {
  const paths = (status: Item["status"]): string[] =>
    outcome.filter((item) => item.status === status).map(({ path }) => show(path));
  const [restored, kept, lost] = [paths("ready"), paths("clash"), paths("lost")];
  const whole = kept.length + lost.length === 0;
  const hints = [
    restored.length > 0 && name !== "redo" && "/redo takes this back.",
    unfinished && `Run ${name} again with \`force\` to overwrite what was kept, or with \`keep\` to move on.`,
    whole && restored.length === 0 && "The files were as before already.",
  ].filter(Boolean);
  const hint: Display[] = hints.length > 0 ? [{ kind: "text", tone: "dim", text: hints.join(" ") }] : [];
  const did = `${WORDS[name].done} ${title}`;
  return {
    panel: {
      title: whole ? did : restored.length > 0 ? `${did}, in part` : `No file was restored for ${title}`,
      blocks: [...moved, ...listing(outcome, show), ...hint],
    },
    data: { restored, kept, lost },
    failed: unfinished || lost.length > 0,
  };
}

/** Groups of lines: the changes by what made them, what clashes, and what is lost. */
function listing(items: readonly Item[], show: Show): Display[] {
  const groups = Map.groupBy(
    // Among many files, a folder is worth a line only if it is in trouble.
    items.filter((item) => item.status !== "already" && (isAboutFile(item) || item.why || items.length < 4)),
    ({ status, during }) => {
      if (status === "ready") return during ? `Changed while \`${during}\` ran:` : "";
      return status === "clash" ? "Clashes with later work:" : "Cannot be restored:";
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
