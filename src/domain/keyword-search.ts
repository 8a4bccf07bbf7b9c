interface Described {
  readonly name: string;
  readonly description: string;
}

/** Those that have any of the query's words, best first. A rare word counts more, as does one in the name. */
export function rankByWords<T extends Described>(items: readonly T[], query: string): T[] {
  const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  if (!words) return [...items];
  const ranked = items.map((item) => ({
    item,
    name: item.name.toLowerCase(),
    text: item.description.toLowerCase(),
    score: 0,
  }));
  for (const word of new Set(words)) {
    const having = ranked.filter(({ name, text }) => name.includes(word) || text.includes(word));
    const weight = Math.log(1 + items.length / having.length);
    for (const match of having) match.score += weight * (2 * +match.name.includes(word) + +match.text.includes(word));
  }
  return ranked
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
