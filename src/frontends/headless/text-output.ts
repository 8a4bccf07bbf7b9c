import type { AgentEvent } from "../../domain/event";
import { answerText, callsOf } from "../../domain/message-text";
import { inert, oneLine, panelText } from "../../domain/plain-text";
import { print, STDERR, STDOUT } from "../../host/stdio";

/**
 * Prints progress on stderr. With `live`, replies stream to stdout. Without it stdout is left to the caller, since
 * only the end of a turn shows which text is the answer, and a pipe cannot take back the text of a failed attempt.
 */
export function textOutput(live: boolean): (event: AgentEvent) => void {
  let shown = "";
  let received = 0;
  let lineOpen = false;

  const endLine = (): void => {
    if (lineOpen) print(STDOUT, "\n");
    lineOpen = false;
  };
  const progress = (text: string): void => {
    endLine();
    print(STDERR, `${inert(text)}\n`);
  };
  /** After a retry, text that is on the screen already is not printed again. */
  const stream = (delta: string): void => {
    const overlap = shown.slice(received, received + delta.length);
    const repeats = delta.startsWith(overlap);
    const fresh = repeats ? delta.slice(overlap.length) : shown.slice(0, received) + delta;
    shown = repeats ? shown + fresh : fresh;
    received += delta.length;
    print(STDOUT, inert(fresh));
    if (fresh) lineOpen = !fresh.endsWith("\n");
  };

  return (event) => {
    const indent = event.from ? `  [${event.from}] ` : "";
    switch (event.type) {
      case "text_delta":
        return live && !event.from ? stream(event.text) : undefined;
      case "assistant": {
        if (event.from) return;
        [shown, received] = ["", 0];
        const remark = !live && callsOf(event).length > 0 && answerText(event).trim();
        return remark ? progress(remark) : endLine();
      }
      case "retry":
        if (!event.from) received = 0;
        return progress(`${indent}${event.reason} Retrying in ${Math.ceil(event.waitMs / 1000)} s.`);
      case "activity":
        return event.what === "requesting" ? undefined : progress(`${indent}${event.what.replaceAll("_", " ")}...`);
      case "tool_start":
        return progress(`${indent}> ${event.tool}(${event.summary})`);
      case "tool_result":
        return (
          event.error && progress(`${indent}  ${event.tool}: ${event.error.code}: ${oneLine(event.error.message, 300)}`)
        );
      case "notice":
        return progress(event.level === "info" ? event.text : `${event.level}: ${event.text}`);
      case "panel":
        return progress(panelText(event.panel));
      case "turn_end":
        return event.from ? undefined : endLine();
      default:
    }
  };
}
