import type { Segment } from "./types";
import { digest } from "./wire";

/** Remembers requests, to tell whether a new one only appends to one of them. */
export class PrefixLedger {
  private readonly digests = new Set<string>();
  private latest: Segment[] = [];

  /**
   * Notes a request and says how it broke the prefix, if it did. It must repeat an earlier request and add at most
   * that request's reply. With two new replies, the request between them was changed after it was sent.
   */
  record(segments: Segment[]): string | undefined {
    let running = "";
    let extended = 0;
    for (const [index, { json }] of segments.entries()) {
      running = digest(running + json);
      if (this.digests.has(running)) extended = index + 1;
    }
    const intact = this.digests.size === 0 || (extended > 0 && countReplies(segments.slice(extended)) <= 1);
    const violation = intact ? undefined : describeDifference(this.latest, segments);
    this.digests.add(running);
    this.latest = segments;
    return violation;
  }
}

function countReplies(segments: Segment[]): number {
  return segments.filter(({ fromModel }, index) => fromModel && !segments[index - 1]?.fromModel).length;
}

function describeDifference(before: Segment[], after: Segment[]): string {
  const index = before.findIndex(({ json }, at) => json !== after[at]?.json);
  if (index < 0) return "The prefix broke: the request holds replies that the model never gave.";
  const [was, now] = [before[index]!.json, after[index]?.json ?? ""];
  let same = 0;
  while (was[same] === now[same]) same++;
  const excerpt = (json: string) => json.slice(Math.max(0, same - 60), same + 120);
  return `The prefix broke at part ${index} of the previous request.\n  was: ${excerpt(was)}\n  now: ${excerpt(now)}`;
}
