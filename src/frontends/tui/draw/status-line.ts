import { cacheShare, formatCost } from "../../../domain/bill";
import type { Status } from "../../../domain/status";
import { formatTokens } from "../../../domain/tokens";
import { ACCENT, clipped, DIM, type Line, type Look, type Span, span, widthOf } from "./line";

export interface StatusFacts extends Status {
  readonly branch: string | undefined;
}

const MODE_STYLES = { strict: ACCENT, default: DIM, allow: { color: "warning" } } as const;

export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** `elapsedMs` is the length of the running turn, or of the last one. */
export function drawStatusLine(status: StatusFacts, elapsedMs: number | undefined, look: Look): Line {
  const { model, effort, mode, contextTokens, contextWindow, bill, tools, branch } = status;
  const billed = bill.requests > 0;
  const cost = formatCost(bill);
  const isFull = contextTokens > 0.8 * contextWindow;
  // What the first request will hold is settled only when it is sent.
  const context = `${contextTokens > 0 ? formatTokens(contextTokens) : "-"}/${formatTokens(contextWindow)}`;
  const dim = (text: string | false | undefined): Span | undefined => (text ? span(text, DIM) : undefined);
  /** In the order shown, each with its rank: the highest goes first when there is no room. */
  const items: [number, Span | undefined][] = [
    [2, dim(effort ? `${model} ${effort}` : model)],
    [0, span(mode, MODE_STYLES[mode])],
    [1, span(context, isFull ? { color: "warning" } : DIM)],
    [3, dim(billed && (cost === "unknown" ? "cost unknown" : cost))],
    [5, dim(billed && `cache ${Math.round(100 * cacheShare(bill.usage))}%`)],
    [6, dim(elapsedMs !== undefined && duration(elapsedMs))],
    [7, dim(`${tools.length} tools`)],
    [4, dim(branch)],
  ];
  const separator = span(` ${look.glyphs.dot} `, DIM);
  for (let limit = items.length; ; limit--) {
    const line = items.flatMap(([rank, item]) => (item && rank < limit ? [separator, item] : [])).slice(1);
    if (limit === 1 || widthOf(line) <= look.width) return clipped(line, look);
  }
}
