interface Described {
  readonly name: string;
  readonly description: string;
}

/** Those that have any of the query's words, best first. A word in the name counts double. With no words, all. */
export function rankByWords<T extends Described>(items: readonly T[], query: string): T[] {
  const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const score = ({ name, description }: T): number =>
    words.reduce(
      (sum, word) => sum + 2 * +name.toLowerCase().includes(word) + +description.toLowerCase().includes(word),
      0,
    );
  return items
    .map((item) => ({ item, score: score(item) }))
    .filter((match) => match.score > 0 || words.length === 0)
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
