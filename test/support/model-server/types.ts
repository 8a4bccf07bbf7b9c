export const PROTOCOLS = ["openai", "openai-responses", "anthropic"] as const;
export type Protocol = (typeof PROTOCOLS)[number];

/** A request body, or part of one, as it came off the wire. */
export type Json = any;

export interface ToolCall {
  name: string;
  /** An object is sent as JSON. A string is sent as it is, so it may be malformed on purpose. */
  input: object | string;
  id?: string;
  /** Responses form only: a custom tool, whose input is free text. */
  freeform?: boolean;
}

/** `input` includes `cached` and `cacheWrite`, and `output` includes `reasoning`, whatever the protocol reports. */
export interface Usage {
  input: number;
  cached: number;
  cacheWrite: number;
  output: number;
  reasoning: number;
}

/** One scripted answer. */
export interface Reply {
  text?: string;
  /** Sent in the protocol's own form, signed or encrypted where the vendor does so. */
  reasoning?: string;
  toolCalls?: ToolCall[];
  /** Report that the output limit was reached. */
  truncated?: boolean;
  /** Report this finish or stop reason, in the protocol's own words. */
  finishReason?: string;
  /** Replaces the estimates. `false` sends no usage at all. */
  usage?: Partial<Usage> | false;
  /** The request that this answers need not extend an earlier one: a compaction, a model switch, a new session. */
  breaksPrefix?: boolean;
  /** Answer with this status and an error body in the protocol's own shape. */
  error?: ErrorReply;
  /** Answer with exactly this body, for example a relay's HTML page. */
  raw?: { status?: number; body: string };
  /** Stream these events instead, or a rewrite of the usual ones. An object is framed, a string is sent as it is. */
  frames?: Frame[] | ((usual: Json[]) => Frame[]);
  headers?: Record<string, string>;
  /** Split text and tool input into deltas of this many characters. Default: one delta. */
  deltaChars?: number;
  /** Time between two stream events. */
  eventIntervalMs?: number;
  /** Send this many events (negative: all but that many), and the rest once `until` has settled. */
  pause?: { afterEvents: number; until: Promise<unknown> };
  /** Send only this many events (negative: all but that many), then end as `how` says. Default: `drop`. */
  cut?: { afterEvents: number; how?: "drop" | "close" | "hang" };
}

export interface ErrorReply {
  status: number;
  message?: string;
  code?: string;
}

export type Frame = string | object;

/** A string is short for `{ text }`. A function may wait, which holds the answer back. */
export type Step = Reply | string | ((request: RecordedRequest) => Reply | string | Promise<Reply | string>);

/** Each request takes the next step of a list. A single function answers every request. */
export type Script = Step[] | Extract<Step, (request: RecordedRequest) => unknown>;

/** What the model would see, in a form that is the same for every protocol. */
export interface Conversation {
  tools: ToolDefinition[];
  entries: Entry[];
}

export interface ToolDefinition {
  name: string;
  /** Description and schema. */
  text: string;
}

export type Entry =
  | { kind: "message"; role: string; text: string }
  | { kind: "reasoning"; text: string }
  | { kind: "call"; id: string; name: string; text: string }
  | { kind: "result"; id: string; text: string };

export interface RecordedRequest extends Conversation {
  protocol: Protocol;
  /** `main` took a step of a script; `side` got the short side answer; `rejected` got a 400. */
  kind: "main" | "side" | "rejected";
  /** Why it was rejected. */
  violation?: string;
  url: string;
  headers: Record<string, string | string[] | undefined>;
  body: Json;
  /** The system text. */
  system: string;
  /** The text of every tool result, oldest first. */
  results: string[];
  /** Tools, system text and messages as one text, to search in. */
  text: string;
  inputTokens: number;
  /** `performance.now()` when the whole body had arrived. */
  arrivedAt: number;
  /** `performance.now()` when the last byte of the answer was written. */
  answeredAt?: number;
  /** Resolves when the answer has ended or the client has hung up. */
  closed: Promise<void>;
}

/** A reply with every default filled in, ready to be encoded. */
export interface Answer {
  id: string;
  model: string;
  text: string;
  reasoning?: string;
  calls: { id: string; name: string; input: string; freeform: boolean }[];
  truncated: boolean;
  finishReason?: string;
  usage?: Usage;
  split(text: string): string[];
}

/** One piece of a request as a prompt cache sees it: exact, but without cache marks. */
export interface Segment {
  fromModel: boolean;
  json: string;
}

export interface WireFormat {
  protocol: Protocol;
  pathSuffix: string;
  parse(body: Json): Conversation;
  segments(body: Json): Segment[];
  /** Yields each reason for which the real service would answer 400. */
  violations(body: Json): Iterable<string>;
  overflow(body: Json, inputTokens: number, window: number): ErrorReply | undefined;
  stream(answer: Answer, body: Json): Frame[];
  /** One server-sent event. */
  frame(event: Json): string;
  /** The body for a request that did not ask for a stream. */
  whole(answer: Answer, body: Json): object;
  error(error: ErrorReply): object;
}
