import type { Response, ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import { argumentsText } from "../call-arguments";
import { classify, Failure } from "../failure";
import { count, type OpenCall, type OpenText, type Reply, splitUsage } from "../reply";

export function responsesReader(reply: Reply): (event: ResponseStreamEvent) => void {
  /** By item id, since not every server numbers its items. */
  const texts = new Map<string, OpenText>();
  const calls = new Map<string, OpenCall>();
  const unfinished = new Set<OpenCall>();

  function textPart(type: OpenText["type"], id: string | undefined): OpenText {
    const key = `${type} ${id}`;
    if (!texts.has(key)) texts.set(key, reply.open(type));
    return texts.get(key)!;
  }

  function readItem(item: ResponseOutputItem, done: boolean): void {
    if (item.type === "function_call") {
      const key = `${item.id} ${item.call_id}`;
      if (!calls.has(key)) calls.set(key, reply.openCall(item.call_id, item.name));
      const call = Object.assign(calls.get(key)!, {
        arguments: argumentsText(item.arguments),
        replay: { id: item.id },
      });
      if (done) unfinished.delete(call);
      else unfinished.add(call);
    } else if (item.type === "message") {
      const part = textPart("text", item.id);
      part.replay = { id: item.id, phase: item.phase ?? undefined };
      if (!done || part.text) return;
      for (const block of item.content ?? []) reply.write(part, block.type === "refusal" ? block.refusal : block.text);
    } else if (item.type === "reasoning") {
      const part = textPart("reasoning", item.id);
      // With neither, the item is only a reference to something that the server did not store.
      if (done && (item.encrypted_content || item.content?.length)) part.replay ??= { item };
    }
  }

  function finish(response: Response): void {
    // Azure gives the encrypted reasoning only here, and some relays send no items before.
    const streamed = reply.parts.length > 0;
    for (const item of response.output ?? []) {
      if (!streamed || (item.type === "reasoning" && texts.has(`reasoning ${item.id}`))) readItem(item, true);
    }
    const reason = response.incomplete_details?.reason;
    if (reason === "max_output_tokens") reply.stop = "length";
    else if (reason === "content_filter") reply.stop = "refusal";
    else if (response.status === "incomplete" || unfinished.size > 0) {
      throw new Failure("broken", `The reply is incomplete (${reason ?? "a call did not finish"})`);
    } else reply.stop = "end";
  }

  function readUsage({ usage }: Response): void {
    if (!usage) return;
    reply.usage = splitUsage(count(usage.input_tokens), {
      cacheRead: count(usage.input_tokens_details?.cached_tokens),
      cacheWrite: count(usage.input_tokens_details?.cache_write_tokens),
      output: count(usage.output_tokens),
      reasoning: count(usage.output_tokens_details?.reasoning_tokens),
    });
  }

  return (event) => {
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        return reply.write(textPart("text", event.item_id), event.delta);
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        return reply.write(textPart("reasoning", event.item_id), event.delta);
      case "response.reasoning_summary_part.added":
        return reply.write(textPart("reasoning", event.item_id), event.summary_index > 0 ? "\n\n" : "");
      case "response.output_item.added":
        return readItem(event.item, false);
      case "response.output_item.done":
        return readItem(event.item, true);
      case "response.completed":
      case "response.incomplete":
        readUsage(event.response);
        return finish(event.response);
      case "response.failed":
        readUsage(event.response);
        throw classify({ error: event.response.error ?? "The response failed" }, Date.now());
      default:
    }
  };
}
