import type { ErrorReply, Json } from "./types";

export const isDeepSeek = (body: Json): boolean => /^deepseek/.test(body.model);

/** Thinking is on unless switched off, and then every assistant message of a request with tools must bring its own. */
export const mustReplayReasoning = (body: Json): boolean =>
  isDeepSeek(body) && body.thinking?.type !== "disabled" && body.tools?.length > 0;

export const missingReasoning = (field: string): string =>
  `The \`${field}\` in the thinking mode must be passed back to the API.`;

/** The output allowance counts against the window. */
export function deepSeekOverflow(body: Json, inputTokens: number, window: number): ErrorReply | undefined {
  const completion = body.max_tokens ?? 0;
  if (inputTokens + completion <= window) return undefined;
  const requested = `${inputTokens + completion} tokens (${inputTokens} in the messages, ${completion} in the completion)`;
  return {
    status: 400,
    message: `This model's maximum context length is ${window} tokens. However, you requested ${requested}.`,
  };
}
