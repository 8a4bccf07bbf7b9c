import type { ToolCall } from "../../domain/entries/messages";
import { messageOf } from "../../domain/errors";

/** Makes one JSON object of the arguments as they streamed, or says why the call must not run. It repairs nothing. */
export function settleArguments(streamed: string): Pick<ToolCall, "arguments" | "problem"> {
  const text = streamed.trim();
  if (text === "" || text === "null") return { arguments: "{}" };
  try {
    const value: unknown = JSON.parse(text);
    return value instanceof Object && !Array.isArray(value) ? { arguments: text } : invalid("are not a JSON object");
  } catch (error) {
    // Some gateways send the arguments again in full, or after an empty placeholder.
    const objects = splitObjects(text)?.filter(({ value }) => Object.keys(value).length > 0);
    if (!objects) return invalid(`are not valid JSON (${messageOf(error)})`);
    const same = objects.every(({ value }) => Bun.deepEquals(value, objects[0]?.value, true));
    return same ? { arguments: objects[0]?.text ?? "{}" } : invalid("hold several different objects");
  }
}

/** Some servers send the object itself in place of its text. */
export function argumentsText(sent: unknown): string {
  return typeof sent === "string" ? sent : sent === undefined || sent === null ? "" : JSON.stringify(sent);
}

function invalid(why: string): Pick<ToolCall, "arguments" | "problem"> {
  const message = `The arguments ${why}, so the call did not run. Send it again with one JSON object.`;
  return { arguments: "{}", problem: { code: "INVALID_ARGUMENTS", message } };
}

/** The objects of `{…}{…}`, or nothing when the text is anything else. */
function splitObjects(text: string): { text: string; value: object }[] | undefined {
  const objects: { text: string; value: object }[] = [];
  let start = 0;
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (quoted && char === "\\") at++;
    else if (char === '"') quoted = !quoted;
    else if (!quoted && char === "{") depth++;
    else if (!quoted && char === "}" && --depth === 0) {
      const piece = text.slice(start, (start = at + 1)).trim();
      try {
        objects.push({ text: piece, value: JSON.parse(piece) as object });
      } catch {
        return undefined;
      }
    }
  }
  return start === text.length ? objects : undefined;
}
