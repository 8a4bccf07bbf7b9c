import type { RecordedRequest, Script } from "../support";

export const role = (fields: string, body = "Do as asked.") => `---\ndescription: For tests\n${fields}\n---\n${body}\n`;

const said = ({ entries }: RecordedRequest) =>
  entries.flatMap((entry) => (entry.kind === "message" && entry.role === "user" ? entry.text : [])).join("\n");

export const isChild = (request: RecordedRequest) => /You are (a sub-agent|now a fork)/.test(said(request));

/** The script of the sub-agent that was given this text. Its parent sees the text too, in the report. */
export const child = (text: string, script: Script) => ({
  when: (request: RecordedRequest) => isChild(request) && said(request).includes(text),
  script,
});

export const count = (text: string, part: string) => text.split(part).length - 1;

export const never = () => new Promise<string>(() => {});
