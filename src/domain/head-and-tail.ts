/** The two ends of a text that is longer than both together, cut between lines if one ends nearby, and never in a character. */
export function headAndTail(
  text: string,
  most: { readonly head: number; readonly tail: number },
): { readonly head: string; readonly tail: string } {
  const head = text.slice(0, most.head);
  const tail = text.slice(text.length - most.tail);
  const [headEnd, tailStart] = [head.lastIndexOf("\n"), tail.indexOf("\n")];
  return {
    head: headEnd > most.head / 2 ? head.slice(0, headEnd) : head.replace(/[\uD800-\uDBFF]$/, ""),
    tail:
      tailStart >= 0 && tailStart < most.tail / 2 ? tail.slice(tailStart + 1) : tail.replace(/^[\uDC00-\uDFFF]/, ""),
  };
}
