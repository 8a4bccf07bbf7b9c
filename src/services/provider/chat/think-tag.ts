const OPEN = "<think>";
const CLOSE = "</think>";

/** Parts a leading `<think>…</think>` from the answer, however the tags are cut into pieces. */
export function thinkTagSplitter(emit: (type: "text" | "reasoning", text: string) => void): {
  push(text: string): void;
  end(): void;
} {
  let state: "start" | "thinking" | "gap" | "answer" = "start";
  let held = "";

  function release(type: "text" | "reasoning", length: number): void {
    if (length > 0) emit(type, held.slice(0, length));
    held = held.slice(length);
  }

  return {
    push(text) {
      held += text;
      if (state === "start") {
        const start = held.trimStart();
        if (start.startsWith(OPEN)) [state, held] = ["thinking", start.slice(OPEN.length)];
        else if (!OPEN.startsWith(start)) state = "answer";
      }
      if (state === "thinking") {
        const end = held.indexOf(CLOSE);
        const tag = held.lastIndexOf("<");
        release("reasoning", end >= 0 ? end : tag >= 0 && CLOSE.startsWith(held.slice(tag)) ? tag : held.length);
        if (end >= 0) [state, held] = ["gap", held.slice(CLOSE.length)];
      }
      if (state === "gap" && (held = held.trimStart())) state = "answer";
      if (state === "answer") release("text", held.length);
    },
    end: () => release(state === "thinking" ? "reasoning" : "text", held.length),
  };
}
