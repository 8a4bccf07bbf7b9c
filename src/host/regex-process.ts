/** Whether a pattern is found in a text, or nothing if the engine gave up. */
export function finder(source: string, flags: string): (text: string) => boolean | undefined {
  // Giving up looks like no match, so the pattern gets a last alternative that always matches.
  const regex = new RegExp(`(?:${source})|$()`, flags);
  return (text) => {
    const match = regex.exec(text);
    return match ? match.at(-1) === undefined : undefined;
  };
}

/** The other side of `boundedTest`. */
export async function answerRegex(): Promise<number> {
  const [source, flags, text] = (await Bun.stdin.json()) as [string, string, string];
  await console.write(`${finder(source, flags)(text)}`);
  return 0;
}
