import { Data } from "effect";

/** The user must act: bad usage, configuration or stored data. The message names the cause and the next step. */
export class UserError extends Data.TaggedError("UserError")<{ readonly message: string }> {}

/** The model must act. It reads `CODE: message`, followed by `output` when there is one. */
export class ToolError extends Data.TaggedError("ToolError")<{
  readonly code: string;
  readonly message: string;
  readonly output?: string;
}> {}

/**
 * A request failed for good, retries included. After `overflow` a shorter history could succeed, and after `signature`
 * one without signed reasoning.
 */
export class ProviderError extends Data.TaggedError("ProviderError")<{
  readonly kind: "overflow" | "signature" | "failed";
  readonly message: string;
}> {}

export function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}

/** Every stored format has a version, and none is touched by a release that does not know it. */
export function newerFormat(path: string): UserError {
  return new UserError({ message: `${path} was written by a newer BetterCode. Upgrade to open it.` });
}

/** Tells the user of a failure to use stored data. An error that is already meant for them stays as it is. */
export function cannot(what: string, cause: unknown, advice = "Check free space and permissions."): UserError {
  if (cause instanceof UserError) return cause;
  return new UserError({ message: `Cannot ${what}: ${messageOf(cause)}. ${advice}` });
}

/** The `code` of an operating system error, such as `ENOENT`. */
export function errnoOf(cause: unknown): string | undefined {
  return cause instanceof Error && "code" in cause && typeof cause.code === "string" ? cause.code : undefined;
}
