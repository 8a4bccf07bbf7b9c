const PLACEHOLDER = /\[secret:[\w.-]+:[0-9a-f]{6}\]/g;
const AROUND_PLACEHOLDERS = new RegExp(`(${PLACEHOLDER.source})`);

/** The secrets that we know, each with the text that stands for it. That text depends only on the name and the value. */
export class Placeholders {
  private readonly byValue = new Map<string, string>();
  private readonly byPlaceholder = new Map<string, string>();

  get size(): number {
    return this.byValue.size;
  }

  add(name: string, value: string): void {
    const digest = (Bun.hash.xxHash64(value) & 0xffffffn).toString(16).padStart(6, "0");
    const placeholder = `[secret:${name.replace(/[^\w.-]/g, "_")}:${digest}]`;
    this.byPlaceholder.set(placeholder, value);
    if (!this.byValue.has(value)) this.byValue.set(value, placeholder);
  }

  hide(text: string): string {
    const present = [...this.byValue.entries().filter(([value]) => text.includes(value))];
    // Longest first, as one secret may start with another. A placeholder is passed over whole.
    return present
      .sort(([a], [b]) => b.length - a.length)
      .reduce(
        (hidden, [value, placeholder]) =>
          hidden
            .split(AROUND_PLACEHOLDERS)
            .map((piece, index) => (index % 2 === 1 ? piece : piece.replaceAll(value, placeholder)))
            .join(""),
        text,
      );
  }

  /** `seen` hears of each one. Text that merely looks like a placeholder stays. */
  reveal(text: string, seen: (placeholder: string, value: string) => void): string {
    return text.replace(PLACEHOLDER, (placeholder) => {
      const value = this.byPlaceholder.get(placeholder);
      if (value !== undefined) seen(placeholder, value);
      return value ?? placeholder;
    });
  }
}

/** A copy of plain data with every text in it changed. Images are left alone. */
export function mapTexts<A>(data: A, change: (text: string) => string): A {
  if (typeof data === "string") return change(data) as A;
  if (Array.isArray(data)) return data.map((item: unknown) => mapTexts(item, change)) as A;
  if (typeof data !== "object" || data === null) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, key === "base64" ? value : mapTexts(value, change)]),
  ) as A;
}

export function holdsPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}
