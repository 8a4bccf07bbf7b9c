import type {
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawContentBlockStartEvent,
  RawMessageStreamEvent,
  Usage,
} from "@anthropic-ai/sdk/resources/messages";
import { NO_USAGE } from "../../../domain/bill";
import { argumentsText } from "../call-arguments";
import { Failure } from "../failure";
import { count, type OpenCall, type OpenText, type Reply } from "../reply";

const STOPS = new Map<string, Reply["stop"]>([
  ["max_tokens", "length"],
  ["pause_turn", "pause"],
  ["refusal", "refusal"],
]);

export function anthropicReader(reply: Reply): (event: RawMessageStreamEvent) => void {
  const blocks = new Map<number, OpenText | OpenCall | undefined>();
  /** Some relays put a call's arguments in its first event. They count unless others follow. */
  const presets = new Map<OpenCall, unknown>();
  let reason = "";

  function open(block: RawContentBlockStartEvent["content_block"]): OpenText | OpenCall | undefined {
    if (block.type === "tool_use") {
      const call = reply.openCall(block.id, block.name);
      presets.set(call, block.input);
      return call;
    }
    if (block.type === "redacted_thinking")
      return Object.assign(reply.open("reasoning"), { replay: { redacted: block.data } });
    if (block.type !== "text" && block.type !== "thinking") return undefined;
    const part = reply.open(block.type === "text" ? "text" : "reasoning");
    reply.write(part, block.type === "text" ? block.text : block.thinking);
    if (block.type === "thinking" && block.signature) part.replay = { signature: block.signature };
    return part;
  }

  function extend(part: OpenText | OpenCall, delta: RawContentBlockDelta): void {
    if (part.type === "call")
      part.arguments += delta.type === "input_json_delta" ? argumentsText(delta.partial_json) : "";
    else if (delta.type === "text_delta") reply.write(part, delta.text);
    else if (delta.type === "thinking_delta") reply.write(part, delta.thinking);
    else if (delta.type === "signature_delta") part.replay = { signature: delta.signature };
  }

  /** Later figures replace earlier ones, and absent or zero ones erase nothing. */
  function readUsage(counts: Partial<Usage | MessageDeltaUsage> | undefined): void {
    if (!counts) return;
    const known = reply.usage ?? NO_USAGE;
    const hourly = "cache_creation" in counts ? counts.cache_creation?.ephemeral_1h_input_tokens : undefined;
    const cacheWriteHour = count(hourly) || known.cacheWriteHour;
    const written = count(counts.cache_creation_input_tokens) || known.cacheWrite + known.cacheWriteHour;
    const cacheRead = count(counts.cache_read_input_tokens);
    reply.usage = {
      // A zero is real when it comes with the cached tokens that make up the input.
      input: count(counts.input_tokens) || (counts.input_tokens === 0 && cacheRead > 0 ? 0 : known.input),
      cacheRead: cacheRead || known.cacheRead,
      cacheWrite: Math.max(0, written - cacheWriteHour),
      cacheWriteHour,
      output: count(counts.output_tokens) || known.output,
      reasoning: count(counts.output_tokens_details?.thinking_tokens) || known.reasoning,
    };
  }

  function finish(): void {
    if (reason === "model_context_window_exceeded") throw new Failure("overflow", "The reply outgrew the window");
    if (reason === "schema_enforcement_failed") throw new Failure("broken", "The server discarded a malformed reply");
    for (const [call, input] of presets) call.arguments ||= argumentsText(input);
    reply.stop = STOPS.get(reason) ?? "end";
  }

  return (event) => {
    switch (event.type) {
      case "message_start":
        return readUsage(event.message?.usage);
      case "content_block_start":
        return void blocks.set(event.index, open(event.content_block));
      case "content_block_delta": {
        const part = blocks.get(event.index);
        return part && extend(part, event.delta);
      }
      case "message_delta":
        reason = event.delta?.stop_reason ?? reason;
        return readUsage(event.usage);
      case "message_stop":
        return finish();
      default:
    }
  };
}
