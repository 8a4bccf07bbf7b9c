import type { CallStep, Step } from "../state/conversation";
import { drawDiff } from "./diff";
import { drawDisplay } from "./display";
import { ACCENT, BOLD, clipped, DIM, FAINT, type Line, type Look, moreLines, narrowed, prefixed } from "./line";
import { remembered, spaces, type Span, span } from "./line";
import { lastRows, paragraph, wrap } from "./wrap";

const LIVE_CALLS = 5;
const LIVE_TAIL_ROWS = 4;
const DETAIL_LINES = 30;
const DETAIL_DIFF_LINES = 1000;

const callsIn = (steps: readonly Step[]): CallStep[] => steps.filter((step) => step.kind === "call");

function marker({ result }: CallStep, { glyphs }: Look): Span {
  if (!result) return span(`${glyphs.running} `, ACCENT);
  return result.ok ? span(`${glyphs.done} `, { color: "good" }) : span(`${glyphs.failed} `, { color: "error" });
}

function headline(call: CallStep, look: Look): Line {
  const { tool, summary, result } = call;
  const code = result?.error ? [span(` ${result.error.code}`, { color: "error" })] : [];
  return [marker(call, look), span(tool, result ? DIM : undefined), span(`(${summary})`, DIM), ...code];
}

function beneath(lines: readonly Line[], { glyphs }: Look): Line[] {
  const bar = span(`${glyphs.bar} `, FAINT);
  return prefixed(lines, bar, bar);
}

/** Every running call with its latest output, and the last few that ended. */
export function drawLiveTrace(steps: readonly Step[], look: Look): Line[] {
  const calls = callsIn(steps);
  const shown = calls.filter((call, at) => !call.result || at >= calls.length - LIVE_CALLS);
  const earlier = calls.length - shown.length;
  return [
    ...(earlier > 0 ? [[span(`${look.glyphs.more} ${earlier} earlier`, DIM)]] : []),
    ...shown.flatMap((call) => [
      clipped(headline(call, look), look),
      ...beneath(lastRows(call.tail ?? "", LIVE_TAIL_ROWS, narrowed(look, 2).width, DIM), look),
    ]),
  ];
}

/** The one line that stands for a turn's steps. `opened` is absent where they can no longer be opened. */
export function drawFolded(steps: readonly Step[], look: Look, opened?: boolean): Line {
  const { glyphs } = look;
  const calls = callsIn(steps);
  const failed = calls.filter(({ result }) => !result?.ok).length;
  const parts = [
    calls.length > 0 && `Tool calls ${glyphs.times} ${calls.length}`,
    failed > 0 && `${failed} failed`,
    calls.length < steps.length && "Reasoning",
    opened !== undefined && `Enter to ${opened ? "close" : "open"}`,
  ];
  const text = parts.filter(Boolean).join(` ${glyphs.dot} `);
  return clipped([span(`${opened ? glyphs.opened : glyphs.closed} ${text}`, DIM)], look);
}

export const drawStep = remembered((step: Step, look: Look): Line[] => {
  const inner = narrowed(look, 2);
  if (step.kind === "reasoning") {
    return prefixed(paragraph(step.text.trim(), inner.width, { ...DIM, italic: true }), spaces(2));
  }
  return [...wrap(headline(step, look), look.width), ...beneath(drawOutcome(step, inner), look)];
});

function drawOutcome({ result }: CallStep, look: Look): Line[] {
  if (!result) return [];
  const { display, error, output } = result;
  if (display) return display.kind === "diff" ? drawDiff(display, look, DETAIL_DIFF_LINES) : drawDisplay(display, look);
  const lines = output.trim() ? output.trimEnd().split("\n") : [];
  const draw = (line: string): Line => clipped([span(line.slice(0, 4 * look.width), DIM)], look);
  const hidden = lines.length - DETAIL_LINES;
  const [head, tail] = [lines.slice(0, DETAIL_LINES / 2), lines.slice(-DETAIL_LINES / 2)];
  return [
    ...(error ? paragraph(error.message, look.width, { color: "error" }) : []),
    ...(hidden > 0 ? [...head.map(draw), moreLines(hidden, look), ...tail.map(draw)] : lines.map(draw)),
  ];
}

/** The active tools, with how often this session has called each. */
export function drawSidebar(tools: readonly string[], uses: ReadonlyMap<string, number>, look: Look): Line[] {
  const names = [...new Set([...uses.keys(), ...tools])];
  const row = (name: string): Line => {
    const count = uses.get(name);
    return count ? [span(name), span(` ${look.glyphs.times} ${count}`, ACCENT)] : [span(name, DIM)];
  };
  return [[span("Tools", BOLD), span("  Ctrl+T closes", DIM)], ...names.map(row)].map((line) => clipped(line, look));
}
