import type { SessionUpdate, ToolCallContent, ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk";
import type { Display, Panel } from "../../domain/display";
import type { Entry } from "../../domain/entry";
import type { AgentEvent } from "../../domain/event";
import { displayText, inert } from "../../domain/plain-text";

/** Makes a diff's path absolute, as editors need it. */
export type Resolve = (path: string) => string;

const KINDS: readonly (readonly [RegExp, ToolKind])[] = [
  [/^(read_file|git_(status|diff|log)|get_diagnostics)$/, "read"],
  [/^(edit|write)_file$/, "edit"],
  [/^(search_code|find_files)$/, "search"],
  [/^(run_command|cargo(_check)?|git_commit)$/, "execute"],
  [/^web_/, "fetch"],
];
const PLAN_STATES = { open: "pending", active: "in_progress", done: "completed" } as const;

const textBlock = (text: string) => ({ type: "text", text: inert(text) }) as const;

function agentSays(text: string): SessionUpdate {
  return { sessionUpdate: "agent_message_chunk", content: textBlock(text) };
}

/** Our own words are quoted, to set them apart from the model's. */
export function aside(text: string): SessionUpdate {
  return agentSays(`\n\n${text.replace(/^/gm, "> ")}\n\n`);
}

function fenced(text: string, language = ""): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

function markdownOf(display: Display): string {
  if (display.kind === "markdown" || display.kind === "text") return display.text;
  return fenced(
    displayText(display),
    display.kind === "code" ? display.language : display.kind === "diff" ? "diff" : "",
  );
}

export function panelUpdate({ title, blocks }: Panel): SessionUpdate {
  return agentSays(`\n\n${[...(title ? [`**${title}**`] : []), ...blocks.map(markdownOf)].join("\n\n")}\n\n`);
}

export function toolCallOf({
  callId,
  tool,
  summary,
}: {
  callId: string;
  tool: string;
  summary: string;
}): ToolCallUpdate & { title: string; kind: ToolKind } {
  return {
    toolCallId: callId,
    title: inert(`${tool}(${summary})`),
    kind: KINDS.find(([names]) => names.test(tool))?.[1] ?? "other",
  };
}

export function contentOf(display: Display, resolve: Resolve): ToolCallContent[] {
  if (display.kind !== "diff") return [{ type: "content", content: textBlock(markdownOf(display)) }];
  return display.patch.split(/^(?=@@)/m).map((hunk) => {
    const [header = "", ...lines] = hunk.split("\n");
    const side = (sign: string): string =>
      lines.flatMap((line) => (line[0] === " " || line[0] === sign ? [`${line.slice(1)}\n`] : [])).join("");
    return {
      type: "diff",
      path: resolve(display.path),
      oldText: header.startsWith("@@ -0,0") ? null : side("-"),
      newText: side("+"),
    };
  });
}

/** What the editor is told of an event as it happens. Of a sub-agent's, only the notices show. */
export function liveUpdates(event: AgentEvent, resolve: Resolve): SessionUpdate[] {
  if (event.type === "notice") return [aside(event.text)];
  if (event.from) return [];
  const running = (call: ToolCallUpdate): SessionUpdate[] => [
    { sessionUpdate: "tool_call_update", status: "in_progress", ...call },
  ];
  switch (event.type) {
    case "text_delta":
      return [agentSays(event.text)];
    case "reasoning_delta":
      return [{ sessionUpdate: "agent_thought_chunk", content: textBlock(event.text) }];
    case "retry":
      return [aside(`${event.reason} Starting this reply again in ${Math.ceil(event.waitMs / 1000)} s.`)];
    case "panel":
      return [panelUpdate(event.panel)];
    case "tool_start":
      return running(toolCallOf(event));
    case "tool_progress":
      return running({ toolCallId: event.callId, content: contentOf({ kind: "code", text: event.tail }, resolve) });
    case "assistant":
      return replayUpdates({ ...event, parts: event.parts.filter(({ type }) => type === "call") }, resolve);
    case "tool_result":
      return replayUpdates(event, resolve);
    default:
      return [];
  }
}

/** What the editor is told of a stored entry. */
export function replayUpdates(entry: Entry, resolve: Resolve): SessionUpdate[] {
  if (entry.type === "user") return [{ sessionUpdate: "user_message_chunk", content: textBlock(entry.text) }];
  if (entry.type === "assistant") {
    return entry.parts.map((part): SessionUpdate => {
      if (part.type === "text") return agentSays(part.text);
      if (part.type === "reasoning") return { sessionUpdate: "agent_thought_chunk", content: textBlock(part.text) };
      const { toolCallId, kind } = toolCallOf({ callId: part.id, tool: part.name, summary: "" });
      return {
        sessionUpdate: "tool_call",
        toolCallId,
        title: inert(part.name),
        kind,
        status: "pending",
        rawInput: JSON.parse(part.arguments),
      };
    });
  }
  if (entry.type !== "tool_result") return [];
  const { display, error, output, ok } = entry;
  const text = [error && `${error.code}: ${error.message}`, output].filter(Boolean).join("\n");
  const ended: SessionUpdate = {
    sessionUpdate: "tool_call_update",
    ...toolCallOf(entry),
    status: ok ? "completed" : "failed",
    content: contentOf(display ?? { kind: "code", text }, resolve),
    locations: display?.kind === "diff" ? [{ path: resolve(display.path) }] : undefined,
  };
  if (display?.kind !== "todo") return [ended];
  const entries = display.items.map(
    ({ text: content, state }) => ({ content, priority: "medium", status: PLAN_STATES[state] }) as const,
  );
  return [ended, { sessionUpdate: "plan", entries }];
}
