import type { Display, Panel } from "./display";

// oxlint-disable-next-line no-control-regex
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text that cannot steer a terminal: escape sequences, and all control characters but tab and newline, are removed. */
export function inert(text: string): string {
  return Bun.stripANSI(text).replace(CONTROLS, "");
}

/** For what the user is asked to approve, where nothing may be hidden: control characters are spelled out. */
export function spelledOut(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The start of a text on one line of at most `length` characters. */
export function oneLine(text: string, length: number): string {
  const line = text
    .slice(0, length * 4)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > length ? `${line.slice(0, length - 1).toWellFormed()}…` : line;
}

export function panelText({ title, blocks }: Panel): string {
  return [title, ...blocks.map(displayText)].filter(Boolean).join("\n\n");
}

export function displayText(display: Display): string {
  switch (display.kind) {
    case "text":
    case "markdown":
    case "code":
      return display.text;
    case "diff":
      return `${display.path} (+${display.added} -${display.removed})\n${display.patch.trimEnd()}`;
    case "fields":
      return columns(display.fields);
    case "table":
      return columns([display.columns, ...display.rows]);
    case "grid":
      return columns(
        display.shares.map(({ label, amount }) => [
          label,
          amount.toLocaleString("en-US"),
          `${((100 * amount) / display.total).toFixed(1)}%`,
        ]),
      );
    case "todo":
      return display.items
        .map(({ text, state }) => `[${{ open: " ", active: ">", done: "x" }[state]}] ${text}`)
        .join("\n");
  }
}

function columns(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, Bun.stringWidth(cell))));
  const pad = (cell: string, at: number): string => cell + " ".repeat((widths[at] ?? 0) - Bun.stringWidth(cell));
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
