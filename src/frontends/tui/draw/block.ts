import type { Block } from "../state/conversation";
import { drawBanner } from "./banner";
import { drawDiff } from "./diff";
import { drawPanel } from "./display";
import { ACCENT, DIM, filled, type Line, type Look, moreLines, narrowed, prefixed, spaces, span } from "./line";
import { widthOf } from "./line";
import { drawMarkdown } from "./markdown";
import { drawFolded } from "./trace";
import { paragraph } from "./wrap";

const MAX_DIFF_LINES = 60;
const MAX_USER_LINES = 40;
const MAX_USER_CHARACTERS = 8000;

/** A finished piece of the conversation, with the empty line that sets it apart from the one before. */
export function drawBlock(block: Block, look: Look): Line[] {
  if (block.kind === "history") return drawHistory(block.blocks, block.rows, look);
  const lines = drawContent(block, look);
  return lines.length === 0 || (block.kind === "reply" && block.tight) ? lines : [[], ...lines];
}

export function withReplyMargin(lines: readonly Line[], opens: boolean, { glyphs }: Look): Line[] {
  return prefixed(lines, opens ? span(`${glyphs.reply} `, ACCENT) : spaces(2));
}

function drawHistory(blocks: readonly Block[], limit: number, look: Look): Line[] {
  const drawn: Line[][] = [];
  let rows = 0;
  for (const block of blocks.toReversed()) {
    if (rows >= limit) {
      drawn.push([[], ...paragraph("Earlier messages are not drawn. /export saves all of them.", look.width, DIM)]);
      break;
    }
    const lines = drawBlock(block, look);
    drawn.push(lines);
    rows += lines.length;
  }
  return drawn.reverse().flat();
}

function drawContent(block: Exclude<Block, { kind: "history" }>, look: Look): Line[] {
  const inner = narrowed(look, 2);
  const { glyphs } = look;
  switch (block.kind) {
    case "banner":
      return prefixed(drawBanner(block.caption, inner), spaces(2));
    case "user": {
      const all = block.text.split("\n");
      const head = all.slice(0, MAX_USER_LINES).join("\n");
      const text = head.length > MAX_USER_CHARACTERS ? head.slice(0, MAX_USER_CHARACTERS) + glyphs.more : head;
      const rest = all.length > MAX_USER_LINES ? [moreLines(all.length - MAX_USER_LINES, look)] : [];
      const lines = prefixed([...paragraph(text, inner.width), ...rest], span(`${glyphs.prompt} `, ACCENT));
      // A background up to the edge would wrap in the scrollback of a window that is made narrower.
      const width = Math.min(look.width, Math.max(...lines.map(widthOf)) + 1);
      return lines.map((line) => filled(line, width, "userRow"));
    }
    case "reply":
      return withReplyMargin(drawMarkdown(block.text, inner), block.opens, look);
    case "edit":
      return prefixed(drawDiff(block.diff, inner, MAX_DIFF_LINES), span(`${glyphs.done} `, { color: "good" }));
    case "panel":
      return drawPanel(block.panel, look);
    case "trace":
      return [drawFolded(block.steps, look)];
    case "notice": {
      const style = block.level === "info" ? DIM : { color: block.level };
      const marker = { info: " ", warning: "!", error: glyphs.failed }[block.level];
      return prefixed(paragraph(block.text, inner.width, style), span(`${marker} `, style));
    }
  }
}
