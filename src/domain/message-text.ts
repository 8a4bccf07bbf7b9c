import type { AssistantEntry, NoteEntry, ResultEntry, ToolCall, UserEntry } from "./entries/messages";

/** The text that the model reads. Stored sessions resume with the same prefix only while this stays as it is. */
export function modelText(message: UserEntry | NoteEntry | ResultEntry): string {
  switch (message.type) {
    case "user":
      return message.attached ? `${message.text}\n\n${message.attached}` : message.text;
    case "note":
      // A note may quote a program's output, which must not be able to end it and speak as the user.
      return `<note>${message.text.replaceAll("</note>", "<\\/note>")}</note>`;
    case "tool_result": {
      const { error, output } = message;
      if (!error) return output.trim() ? output : "(no output)";
      return `${error.code}: ${error.message}${output ? `\n${output}` : ""}`;
    }
  }
}

export function answerText({ parts }: Pick<AssistantEntry, "parts">): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

export function callsOf({ parts }: Pick<AssistantEntry, "parts">): ToolCall[] {
  return parts.filter((part) => part.type === "call");
}
