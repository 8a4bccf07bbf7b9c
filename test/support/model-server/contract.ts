import type { Conversation, Entry, Protocol } from "./types";
import { parseObject } from "./wire";

/** Every call needs exactly one result. Outside the Responses form, the results must come before anything else. */
export function* pairingViolations(protocol: Protocol, entries: Entry[]): Iterable<string> {
  const unanswered = new Set<string>();
  const missingResults = () => `tool call ids were found without a result right after: ${[...unanswered].join(", ")}`;
  let resultsBegan = false;

  for (const entry of entries) {
    if (entry.kind === "result") {
      if (!unanswered.delete(entry.id)) yield `unexpected tool result, without a matching call: ${entry.id}`;
      resultsBegan = unanswered.size > 0;
      continue;
    }
    const inCallingTurn = entry.kind !== "message" || (protocol === "anthropic" && entry.role === "assistant");
    const resultsOverdue = unanswered.size > 0 && (resultsBegan || !inCallingTurn);
    if (resultsOverdue && protocol !== "openai-responses") yield missingResults();
    if (entry.kind === "call") unanswered.add(entry.id);
  }
  if (unanswered.size > 0) yield missingResults();
}

/** What real services demand of tools and calls, in every protocol. */
export function* toolViolations({ tools, entries }: Conversation): Iterable<string> {
  const names = new Set<string>();
  for (const { name } of tools) {
    if (!/^[\w-]{1,64}$/.test(name)) yield `tool name should match '^[a-zA-Z0-9_-]{1,64}$': ${name}`;
    if (names.has(name)) yield `Tool names must be unique: ${name}`;
    names.add(name);
  }
  const ids = new Set<string>();
  for (const entry of entries) {
    if (entry.kind !== "call") continue;
    if (!entry.id || ids.has(entry.id)) yield `tool call ids must be unique and not empty: "${entry.id}"`;
    if (!parseObject(entry.text)) yield `arguments of call ${entry.id} are not a JSON object: ${entry.text}`;
    ids.add(entry.id);
  }
}
