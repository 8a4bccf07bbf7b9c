/** The engine gives up only after far more work than this. */
const SURE_MS = 20;

/** The other side of `boundedTest`. Prints the answer, or fails if the engine gave up. */
export async function answerRegex(): Promise<number> {
  const [source, flags, text] = (await Bun.stdin.json()) as [string, string, string];
  const started = performance.now();
  const found = new RegExp(source, flags).test(text);
  // Giving up looks like no match. Only then can a pattern that also accepts the text's end fail.
  if (!found && performance.now() - started > SURE_MS && !new RegExp(`(?:${source})|$`, flags).test(text)) return 1;
  await console.write(`${found}`);
  return 0;
}
