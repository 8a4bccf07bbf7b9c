import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { chatCompletions } from "./chat-completions";
import { inspect } from "./inspect";
import { messages } from "./messages";
import { PrefixLedger } from "./prefix";
import { sendJson, sendReply } from "./respond";
import { responses } from "./responses";
import type { RecordedRequest, Reply, Script, WireFormat } from "./types";

export { BYTES_PER_TOKEN, estimateTokens } from "./accounting";
export { PROTOCOLS } from "./types";
export type { Conversation, Entry, Protocol, RecordedRequest, Reply, Script, Step, ToolCall, Usage } from "./types";

/** A script of its own for some requests, such as a sub-agent's. Its first request may start a new conversation. */
export interface Route {
  /** A string matches a request that has it in its system text or in a user message. */
  when: string | ((request: RecordedRequest) => boolean);
  script: Script;
}

export interface ModelServerOptions {
  /** For requests that no route takes. A request after its end is refused. */
  script?: Script;
  routes?: Route[];
  /** Answer a longer request with the vendor's overflow error. This takes no step and is not a problem. */
  contextWindow?: number;
  /** Let every request break the prefix. Prefer `breaksPrefix` on the one reply that needs it. */
  breaksPrefix?: boolean;
  /** JSON bodies by path, for example `/v1/models`. */
  pages?: Record<string, object>;
  /**
   * For measuring any agent: check only that calls and results pair up, and give a short answer to side requests,
   * which are those that `isSide` picks out and those after the script's end.
   */
  lenient?: { isSide(request: RecordedRequest): boolean };
  onRequest?(request: RecordedRequest): void;
  /** Default: any free port. */
  port?: number;
}

export interface ModelServer extends Disposable {
  /** The origin: as it is for Anthropic clients, with `/v1` appended for OpenAI clients. */
  url: string;
  requests: RecordedRequest[];
  /** Refused requests, and errors thrown by steps. Disposal throws if any is left here. */
  problems: string[];
  /** Method and path of everything that was answered 404. */
  unknownRoutes: string[];
  /** Resolves once the request with this index has arrived. */
  request(index: number): Promise<RecordedRequest>;
  /** Lets one request with an empty history through the prefix check, until the returned function is called. */
  allowNewConversation(): () => void;
  close(): void;
}

const FORMATS = [chatCompletions, messages, responses];

export async function startModelServer(options: ModelServerOptions = {}): Promise<ModelServer> {
  const { script = [], routes = [], contextWindow, lenient } = options;
  const lanes = [...routes, { when: () => true, script }].map((route) => ({ ...route, taken: 0 }));
  const requests: RecordedRequest[] = [];
  const problems: string[] = [];
  const unknownRoutes: string[] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  const ledger = new PrefixLedger();
  const newConversations = new Set<symbol>();

  function refuse(request: RecordedRequest, violation: string): Reply {
    Object.assign(request, { kind: "rejected", violation });
    problems.push(`request ${requests.indexOf(request)}: ${violation}`);
    return { error: { status: 400, message: violation } };
  }

  function findPrefixBreak(format: WireFormat, request: RecordedRequest): string | undefined {
    if (lenient || options.breaksPrefix) return undefined;
    const segments = format.segments(request.body);
    const violation = ledger.record(segments);
    const [allowance] = newConversations;
    const isNew = (violation || requests.length === 1) && !segments.some(({ fromModel }) => fromModel);
    return isNew && allowance && newConversations.delete(allowance) ? undefined : violation;
  }

  async function replyTo(format: WireFormat, request: RecordedRequest): Promise<Reply> {
    if (request.violation) return refuse(request, request.violation);
    const overflow = contextWindow && format.overflow(request.body, request.inputTokens, contextWindow);
    if (overflow) {
      Object.assign(request, { kind: "rejected", violation: overflow.message });
      return { error: overflow };
    }

    const lane = lanes.find(({ when }) => (typeof when === "string" ? mentions(request, when) : when(request)))!;
    const step = typeof lane.script === "function" ? lane.script : lane.script[lane.taken];
    if (lenient && (step === undefined || lenient.isSide(request))) {
      request.kind = "side";
      return { text: "Short answer" };
    }
    if (step === undefined) return refuse(request, `The script has ended. Last entry: ${request.entries.at(-1)?.text}`);

    const opensRoute = lane.taken++ === 0 && lane !== lanes.at(-1);
    const prefixBreak = findPrefixBreak(format, request);
    const answer = typeof step === "function" ? await step(request) : step;
    const reply = typeof answer === "string" ? { text: answer } : answer;
    return prefixBreak && !opensRoute && !reply.breaksPrefix ? refuse(request, prefixBreak) : reply;
  }

  async function handle(incoming: IncomingMessage, rawBody: Buffer, response: ServerResponse): Promise<void> {
    const arrivedAt = performance.now();
    const { url = "", method, headers } = incoming;
    const path = url.split("?")[0]!;
    const page = options.pages?.[path];
    if (page) return sendJson(response, 200, page);
    const format = FORMATS.find(({ pathSuffix }) => path.endsWith(pathSuffix));
    if (!format || method !== "POST") {
      unknownRoutes.push(`${method} ${path}`);
      return sendJson(response, 404, messages.error({ status: 404, message: "Not found" }));
    }

    const closed = new Promise<void>((resolve) => response.once("close", resolve));
    const request: RecordedRequest = {
      ...inspect(format, rawBody.toString(), !lenient),
      ...{ protocol: format.protocol, kind: "main", url, headers, arrivedAt, closed },
    };
    requests.push(request);
    const reply = replyTo(format, request).catch((error) => refuse(request, `A step threw: ${error.stack ?? error}`));
    options.onRequest?.(request);
    arrivals.emit("request");
    await sendReply(response, format, request, await reply);
    request.answeredAt = performance.now();
  }

  const server = createServer((incoming, response) => {
    const chunks: Buffer[] = [];
    incoming.on("data", (chunk) => chunks.push(chunk));
    incoming.on("end", () => void handle(incoming, Buffer.concat(chunks), response));
  });
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");

  function close(): void {
    server.close();
    server.closeAllConnections();
  }

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    problems,
    unknownRoutes,
    close,
    async request(index) {
      while (!requests[index]) await once(arrivals, "request");
      return requests[index];
    },
    allowNewConversation() {
      const allowance = Symbol();
      newConversations.add(allowance);
      return () => newConversations.delete(allowance);
    },
    [Symbol.dispose]() {
      close();
      if (problems.length === 0) return;
      const message = `The model server refused:\n${problems.join("\n")}`;
      // When the test has already failed, the runner shows the message of neither error.
      console.error(message);
      throw new Error(message);
    },
  };
}

function mentions({ entries }: RecordedRequest, text: string): boolean {
  return entries.some((entry) => entry.kind === "message" && entry.role !== "assistant" && entry.text.includes(text));
}
