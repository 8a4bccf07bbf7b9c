import type { Menu } from "../state/completion";
import type { Conversation } from "../state/conversation";
import type { Dialog } from "../state/dialog";
import type { Draft } from "../state/draft";
import { withReplyMargin } from "./block";
import { drawDialog } from "./dialog";
import { drawDisplay } from "./display";
import { aroundCaret, drawDraft, type Drawing, stacked } from "./input";
import { ACCENT, clipped, DIM, FAINT, type Line, type Look, narrowed, PLAIN, prefixed, spaces, span } from "./line";
import { widthOf } from "./line";
import { drawStatusLine, duration, type StatusFacts } from "./status-line";
import { columnOf } from "./table";
import { drawFolded, drawLiveTrace, drawSidebar, drawStep } from "./trace";
import { aroundSelected, type Window, windowOf } from "./window";
import { lastRows } from "./wrap";

/** All that the live area is drawn from. */
export interface View {
  readonly conversation: Conversation;
  readonly draft: Draft;
  readonly menu?: Menu;
  readonly dialog?: Dialog;
  /** Absent until the app has started. */
  readonly status?: StatusFacts;
  /** Messages that are sent, and not yet in the conversation. */
  readonly queued: readonly string[];
  /** The user's own command, while it runs. */
  readonly running?: string;
  /** A passing remark, shown until the next key. */
  readonly hint?: string;
  readonly statusLine: boolean;
  readonly details: boolean;
  readonly sidebar: boolean;
  readonly scroll: number;
  readonly now: number;
  readonly motion: boolean;
}

export const SPINNER_MS = 100;
const SIDEBAR_WIDTH = 28;
const MENU_ROWS = 8;
const TODO_ROWS = 8;
const QUEUED_ROWS = 3;

const ACTIVITIES = {
  requesting: "Thinking",
  writing: "Writing",
  working: "Working",
  compacting: "Compacting the conversation",
  verifying: "Verifying",
  waiting_for_tasks: "Waiting for tasks",
};

/** The prompt takes two cells, and the caret one more at the end of a full row. */
export const draftWidth = (look: Look): number => narrowed(look, 3).width;

/** What lies under the scrollback, in at most `height` rows. */
export function drawLiveArea(view: View, look: Look, height: number): Required<Drawing> & Window {
  const { dialog, draft } = view;
  const rule = drawRule(view, look);
  const input = dialog && !draft.text ? [] : [drawInput(view, look, height), { lines: [drawRule(undefined, look)] }];
  const bottom = stacked([{ lines: [rule] }, ...input, { lines: drawUnderInput(view, look, height) }]);
  const room = height - bottom.lines.length - 1;

  const top: Drawing & Window = dialog
    ? drawDialog(dialog, room + 1, view.scroll, look)
    : drawUpper(view, look, Math.max(0, room));
  const all = stacked([top, { lines: dialog ? [] : [[]] }, bottom]);
  // The scrollback ends with an empty row of its own. In a tiny terminal the top goes first.
  const cut = Math.max(all.lines[0]?.length === 0 ? 1 : 0, all.lines.length - height);
  const caret = all.caret && all.caret.y >= cut ? { x: all.caret.x, y: all.caret.y - cut } : { x: 0, y: 0 };
  return { ...top, lines: all.lines.slice(cut), caret };
}

function drawRule(view: View | undefined, { width, glyphs }: Look): Line {
  const label = view?.status?.planning ? " [PLAN] " : "";
  const rule = (count: number): Line[number] => span(glyphs.rule.repeat(Math.max(0, count)), FAINT);
  return label ? [rule(2), span(label, { ...ACCENT, bold: true }), rule(width - 2 - label.length)] : [rule(width)];
}

function drawInput({ draft, dialog, conversation }: View, look: Look, height: number): Drawing {
  const { glyphs } = look;
  const rows = Math.max(1, Math.floor(height / (dialog ? 6 : 2)));
  const { lines, caret } = aroundCaret(drawDraft(draft, draftWidth(look)), rows);
  const invitation = conversation.activity
    ? "Type to steer"
    : ["Ask anything", "/ commands", "@ files", "! shell"].join(` ${glyphs.dot} `);
  const marker = span(`${glyphs.prompt} `, draft.text.startsWith("!") ? { color: "warning" } : ACCENT);
  return {
    lines: prefixed(draft.text ? lines : [clipped([span(invitation, DIM)], narrowed(look, 2))], marker),
    caret: dialog?.focused ? undefined : { x: caret.x + 2, y: caret.y },
  };
}

function drawUnderInput(view: View, look: Look, height: number): Line[] {
  const { menu, hint, status, statusLine, conversation, now } = view;
  const inner = narrowed(look, 2);
  if (menu) return drawMenu(menu, Math.max(1, Math.min(MENU_ROWS, height - 5)), look);
  if (hint) return [[spaces(2), ...clipped([span(hint, ACCENT)], inner)]];
  if (!statusLine) return [];
  return [status ? [spaces(2), ...drawStatusLine(status, conversation.elapsed(now), inner)] : []];
}

function drawMenu({ items, selected }: Menu, height: number, look: Look): Line[] {
  const column = columnOf(
    items.map(({ label }) => label),
    Math.floor(look.width / 3),
  );
  return aroundSelected(items, selected, height).map((item) => {
    const isSelected = item === items[selected];
    const whole = [span(item.label, isSelected ? { ...ACCENT, bold: true } : PLAIN)];
    const label = item.detail && !isSelected ? clipped(whole, { ...look, width: column }) : whole;
    const detail = item.detail ? [spaces(column - widthOf(label)), span(`  ${item.detail}`, DIM)] : [];
    return clipped([isSelected ? span(`${look.glyphs.prompt} `, ACCENT) : spaces(2), ...label, ...detail], look);
  });
}

function drawUpper(view: View, look: Look, height: number): Window {
  if (!view.sidebar) return drawWork(view, look, height);
  const isBeside = look.width >= 2 * SIDEBAR_WIDTH;
  const side = narrowed(isBeside ? { ...look, width: SIDEBAR_WIDTH } : look, 2);
  const tools = drawSidebar(view.status?.tools ?? [], view.conversation.uses, side);
  const window = windowOf(tools, height - 1, view.scroll, side);
  const main = narrowed(look, SIDEBAR_WIDTH + 1);
  const work = isBeside ? drawWork(view, main, height) : { lines: [], top: 0, page: 0 };
  const bar = span(`${look.glyphs.bar} `, FAINT);
  const lines = Array.from({ length: Math.max(work.lines.length, window.lines.length + 1) }, (_, row) => {
    const left = work.lines[row] ?? [];
    const gap = spaces(isBeside ? main.width + 1 - widthOf(left) : 0);
    return row === 0 ? left : [...left, gap, bar, ...(window.lines[row - 1] ?? [])];
  });
  return { ...(work.page > 0 ? work : window), lines };
}

/** The open block of the reply, and under it what the agent is doing. */
function drawWork(view: View, look: Look, height: number): Window {
  const { conversation } = view;
  const { steps, activity, reply } = conversation;
  const inner = narrowed(look, 2);
  const queued = view.queued
    .slice(-QUEUED_ROWS)
    .map((text) => clipped([span(`${look.glyphs.prompt} ${text.slice(0, 4 * look.width)}`, DIM)], look));
  const agents = [...conversation.agents].map(([id, doing]) =>
    clipped([span(`  ${look.glyphs.branch} ${id} ${doing}`, DIM)], look),
  );
  const group = (...parts: readonly Line[][]): Line[] => (parts.flat().length > 0 ? [[], ...parts.flat()] : []);
  const printed = prefixed(lastRows(conversation.shellTail, 8, inner.width, DIM), spaces(2));
  const running = view.running ? [drawActivity(view, `Running ${view.running}`, undefined, look), ...printed] : [];

  if (!activity) {
    const rest = group(running, agents, queued);
    const folded = group(steps.length > 0 ? [drawFolded(steps, look, view.details)] : []);
    const details = view.details ? steps.flatMap((step) => drawStep(step, inner)) : [];
    const window = windowOf(details, height - folded.length - rest.length, view.scroll, inner);
    return { ...window, lines: [...folded, ...prefixed(window.lines, spaces(2)), ...rest] };
  }

  const todo = conversation.todo ? drawDisplay(conversation.todo, inner) : [];
  const firstOpen = conversation.todo?.items.findIndex(({ state }) => state !== "done") ?? 0;
  const doing = [
    ...group(
      [drawActivity(view, conversation.retrying ?? ACTIVITIES[activity], conversation.elapsed(view.now), look)],
      prefixed(lastRows(conversation.reasoning, 2, inner.width, { ...DIM, italic: true }), spaces(2)),
      activity === "writing" ? [] : prefixed(drawLiveTrace(steps, inner), spaces(2)),
      agents,
      running,
    ),
    ...group(prefixed(aroundSelected(todo, firstOpen, TODO_ROWS), spaces(2))),
    ...group(queued),
  ];
  const open = reply.open();
  const text = withReplyMargin(lastRows(open.text, height - doing.length - 1, inner.width), open.opens, look);
  return { lines: [...group(text), ...doing], top: 0, page: 0 };
}

function drawActivity({ now, motion }: View, what: string, elapsedMs: number | undefined, look: Look): Line {
  const { spinner, running, dot } = look.glyphs;
  const frame = motion ? spinner.charAt(Math.floor(now / SPINNER_MS) % spinner.length) : running;
  const time = motion && elapsedMs !== undefined ? ` ${dot} ${duration(elapsedMs)}` : "";
  return clipped([span(`${frame} `, ACCENT), span(what), span(`${time} ${dot} Esc to stop`, DIM)], look);
}
