import Turndown from "turndown";

/** What we use of the nodes that turndown hands to a rule. */
export interface Element {
  readonly textContent: string;
  getAttribute(name: string): string | null;
  querySelector(selector: string): Element | undefined;
  querySelectorAll(selector: string): ArrayLike<Element>;
}

const NOT_CONTENT = "script, style, noscript, template, svg, iframe, nav, [hidden], [aria-hidden=true]";
/** Tags that leave no trace in Markdown. They are most of a page of highlighted code, and each costs turndown time. */
const NO_MARKUP = 'span, pre *, a[href^="#"]';

/** Nothing else runs while a piece is converted. It ends before a heading or, far from any, before some tag. */
const PIECE = /[^]{1,65536}(?:[^]{0,400000}?(?=<h[1-6][\s>]|$)|[^]*?(?=<|$))/gi;

/** The page, in pieces. Links are made absolute, so that the model can follow them. */
export function* toMarkdown(html: string, url: URL): Generator<string> {
  const remove = { element: (element: HTMLRewriterTypes.Element): void => void element.remove() };
  const converter = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" });
  // Backslashes would only cost tokens and spoil names such as `snake_case`.
  converter.escape = (text) => text;
  const rule = (filter: string[], replacement: (content: string, node: Element) => string): void =>
    void converter.addRule(filter.join(), { filter, replacement } as Turndown.Rule);

  rule(["title"], (content) => `\n\n# ${content}\n\n`);
  rule(["img"], (_, node) => node.getAttribute("alt") ?? "");
  rule(["pre"], (_, node) => `\n\n\`\`\`\n${node.textContent.trimEnd()}\n\`\`\`\n\n`);
  rule(["td", "th"], (content) => ` ${content.trim().replace(/\s*\n\s*/g, " ")} |`);
  rule(["tr"], (content) => `\n|${content}\n`);
  rule(["thead", "tbody", "tfoot"], (content) => content);
  rule(["a"], (content, node) => {
    const href = node.getAttribute("href") ?? "#";
    const target = href.startsWith("#") ? null : URL.parse(href, url.href);
    return content.trim() && target?.protocol.startsWith("http") ? `[${content.trim()}](${target.href})` : content;
  });
  const content = new HTMLRewriter()
    .on(NOT_CONTENT, remove)
    .on("pre br", { element: (element) => void element.replace("\n") })
    .on(NO_MARKUP, { element: (element) => void (element.removed || element.removeAndKeepContent()) })
    .onDocument({ comments: (comment) => void comment.remove() })
    .transform(html);
  for (const [piece] of content.matchAll(PIECE)) yield converter.turndown(piece);
}

/** Reads a page with turndown's parser, which is the only one that we ship. */
export function inspectHtml<A>(html: string, inspect: (page: Element) => A): A | undefined {
  let found: A | undefined;
  const filter = (node: Element): boolean => node.getAttribute("id") === "bettercode-page";
  const replacement = (_: string, node: Element): string => ((found = inspect(node)), "");
  new Turndown()
    .addRule("page", { filter, replacement } as Turndown.Rule)
    .turndown(`<x-page id="bettercode-page">.${html}</x-page>`);
  return found;
}
