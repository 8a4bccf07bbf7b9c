import { estimateTokens, visibleInput } from "./accounting";
import { pairingViolations, toolViolations } from "./contract";
import type { Conversation, Json, WireFormat } from "./types";

/** Reads a request body, and finds the first reason for which a real service would refuse it. */
export function inspect(format: WireFormat, rawBody: string, strict: boolean) {
  try {
    const body = JSON.parse(rawBody);
    const conversation = format.parse(body);
    const [violation] = violations(format, body, conversation, strict);
    return { ...views(conversation), body, violation };
  } catch (error) {
    return { ...views({ tools: [], entries: [] }), body: rawBody, violation: `malformed request: ${String(error)}` };
  }
}

function* violations(format: WireFormat, body: Json, conversation: Conversation, strict: boolean): Iterable<string> {
  yield* pairingViolations(format.protocol, conversation.entries);
  if (!strict) return;
  yield* toolViolations(conversation);
  yield* format.violations(body);
}

function views(conversation: Conversation) {
  const { entries } = conversation;
  const text = visibleInput(conversation);
  return {
    ...conversation,
    text,
    inputTokens: estimateTokens(text),
    system: entries
      .flatMap((entry) => (entry.kind === "message" && entry.role === "system" ? entry.text : []))
      .join(""),
    results: entries.flatMap((entry) => (entry.kind === "result" ? entry.text : [])),
  };
}
