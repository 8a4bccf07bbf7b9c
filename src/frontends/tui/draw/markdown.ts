import { inert } from "../../../domain/plain-text";
import { highlighted } from "./highlight";
import { DIM, FAINT, type Line, type Look, narrowed, PLAIN, prefixed, spaced, spaces, span } from "./line";
import { type Style, textOf } from "./line";
import { drawTable } from "./table";
import { paragraph, wrap } from "./wrap";

/** Bun's parser gives its tree in the shape of React elements. */
interface Element {
  readonly type: string;
  readonly props: {
    readonly children?: readonly Node[];
    readonly start?: number;
    readonly checked?: boolean;
    readonly language?: string;
    readonly align?: string;
    readonly href?: string;
    readonly src?: string;
    readonly alt?: string;
  };
}
type Node = Element | string;

const BLOCK = /^(p|h\d|ul|ol|pre|blockquote|table|hr)$/;
const EMPHASIS: Readonly<Record<string, Style>> = {
  strong: { bold: true },
  em: { italic: true },
  del: { strike: true },
  code: { color: "type" },
};
const MAX_DEPTH = 24;

export function drawMarkdown(source: string, look: Look): Line[] {
  const text = inert(source);
  const root = Bun.markdown.react(text, undefined, { noHtmlBlocks: true, noHtmlSpans: true }) as Element;
  return isTooDeep(root, MAX_DEPTH) ? paragraph(text, look.width) : spaced(blocks(childrenOf(root), look));
}

function childrenOf(node: Node | undefined): readonly Node[] {
  return typeof node === "object" ? (node.props.children ?? []) : [];
}

function isTooDeep(node: Node, room: number): boolean {
  return room < 0 || childrenOf(node).some((child) => isTooDeep(child, room - 1));
}

/** The item of a tight list holds its text directly, beside blocks. */
function blocks(nodes: readonly Node[], look: Look): Line[][] {
  const drawn: Line[][] = [];
  let loose: Node[] = [];
  const flush = (): void => {
    if (loose.length > 0) drawn.push(wrap(inline(loose), look.width));
    loose = [];
  };
  for (const node of nodes) {
    if (typeof node === "object" && BLOCK.test(node.type)) {
      flush();
      drawn.push(block(node, look));
    } else loose.push(node);
  }
  flush();
  return drawn;
}

function block(node: Element, look: Look): Line[] {
  const { width, glyphs } = look;
  const children = childrenOf(node);
  switch (node.type) {
    case "p":
      return wrap(inline(children), width);
    case "hr":
      return [[span(glyphs.rule.repeat(width), FAINT)]];
    case "blockquote": {
      const bar = span(`${glyphs.bar} `, FAINT);
      return prefixed(spaced(blocks(children, narrowed(look, 2))), bar, bar);
    }
    case "pre": {
      const { language } = node.props;
      const code = highlighted(plain(children).replace(/\n$/, ""), language);
      const label = language ? paragraph(language, width, { ...DIM, italic: true }) : [];
      return [...label, ...prefixed(wrap(code, narrowed(look, 2).width, true), spaces(2))];
    }
    case "ul":
    case "ol":
      return list(node, look);
    case "table": {
      const [head = [], ...rows] = children.flatMap(childrenOf).map(childrenOf);
      const cells = (row: readonly Node[]): Line[] => row.map((cell) => inline(childrenOf(cell)));
      const aligns = head.map((cell) => (typeof cell === "object" ? cell.props.align : undefined));
      return drawTable({ head: cells(head), rows: rows.map(cells), aligns }, look);
    }
    default: {
      const color = node.type <= "h2" ? "accent" : undefined;
      return wrap(inline(children, { bold: true, color, underline: node.type === "h1" }), width);
    }
  }
}

function list({ type, props }: Element, look: Look): Line[] {
  const items = props.children?.filter((item) => typeof item === "object") ?? [];
  const isLoose = items.some((item) => childrenOf(item).some((one) => typeof one === "object" && one.type === "p"));
  const join = isLoose ? spaced : (groups: Line[][]): Line[] => groups.flat();
  return join(
    items.map((item, at) => {
      const { checked } = item.props;
      const box = checked === undefined ? "" : checked ? "[x] " : "[ ] ";
      const marker = `${type === "ol" ? `${(props.start ?? 1) + at}.` : look.glyphs.bullet} ${box}`;
      const body = join(blocks(childrenOf(item), narrowed(look, marker.length)));
      return prefixed(body.length > 0 ? body : [[]], span(marker, DIM));
    }),
  );
}

function plain(nodes: readonly Node[]): string {
  return nodes.filter((node) => typeof node === "string").join("");
}

function inline(nodes: readonly Node[], style = PLAIN): Line {
  return withChineseBold(nodes).flatMap((node): Line => {
    if (typeof node === "string") return [span(node, style)];
    const { href, src, alt } = node.props;
    switch (node.type) {
      case "br":
        return [span("\n")];
      case "img":
        return [span(`[${alt ?? ""}](${src ?? ""})`, DIM)];
      case "code":
        return [span(plain(childrenOf(node)), { ...style, ...EMPHASIS.code })];
      case "a": {
        const label = inline(childrenOf(node), { ...style, underline: true });
        return !href || textOf(label) === href ? label : [...label, span(` (${href})`, DIM)];
      }
      default:
        return inline(childrenOf(node), { ...style, ...EMPHASIS[node.type] });
    }
  });
}

/** CommonMark leaves the stars in `**注意：**这里`, because it expects a space after punctuation. */
function withChineseBold(nodes: readonly Node[]): readonly Node[] {
  if (!nodes.includes("**")) return nodes;
  const result: Node[] = [];
  let opened = -1;
  for (const node of nodes) {
    const children = node === "**" && opened >= 0 ? result.slice(opened + 1) : [];
    if (/^[\u3000-\u303f\uff00-\uff60“]|[\u3000-\u303f\uff00-\uff60”]$/.test(plain(children))) {
      result.splice(opened, Infinity, { type: "strong", props: { children } });
      opened = -1;
    } else {
      if (node === "**") opened = result.length;
      result.push(node);
    }
  }
  return result;
}
