import { Effect, Stream } from "effect";
import { messageOf } from "../../domain/errors";
import { parseJson } from "../../domain/json";
import { oneLine } from "../../domain/plain-text";
import { run } from "../../host/process";
import { systemShell } from "../../host/shell";
import { isMapping } from "../config/document";
import type { HttpAction } from "./hook";
import type { HookEvent } from "./hook-event";
import { renderBody, renderHeader, renderUrl } from "./template";

const MAX_ANSWER_BYTES = 64 * 1024;
const MAX_REASON = 500;

/** Each action gives what was printed or answered, and fails with the cause in words. */
export function runCommand(command: string, cwd: string, event: HookEvent): Effect.Effect<string, string> {
  const argv = systemShell().argv(command, { apart: true });
  return run({ argv, cwd, input: `${JSON.stringify(event)}\n`, maxBytes: MAX_ANSWER_BYTES }).pipe(
    Effect.mapError(({ message }) => message),
    Effect.flatMap(({ code, stdout, stderr }) => {
      const said = oneLine(stderr.trim() || stdout, MAX_REASON);
      return code === 0 ? Effect.succeed(stdout) : Effect.fail(`exit code ${code}${said && `: ${said}`}`);
    }),
  );
}

export const sendRequest = Effect.fnUntraced(function* ({ url, method, headers, body }: HttpAction, event: HookEvent) {
  const signal = yield* Effect.abortSignal;
  const response = yield* Effect.tryPromise({
    try() {
      const rendered = Object.entries(headers).map(([name, value]) => [name, renderHeader(value, event)]);
      const sendsBody = method !== "GET" && method !== "HEAD";
      return fetch(renderUrl(url, event), {
        method,
        headers: { ...(sendsBody && { "content-type": "application/json" }), ...Object.fromEntries(rendered) },
        body: sendsBody ? JSON.stringify(body === undefined ? event : renderBody(body, event)) : undefined,
        // A redirect would take the event and the headers to a host that the hook does not name.
        redirect: "manual",
        signal,
      });
    },
    catch: messageOf,
  });
  if (!response.ok) return yield* Effect.fail(`HTTP ${response.status}`);
  const stream = response.body;
  if (!stream) return "";
  let size = 0;
  return yield* Stream.fromReadableStream({ evaluate: () => stream, onError: messageOf }).pipe(
    Stream.takeUntil((chunk) => (size += chunk.length) > MAX_ANSWER_BYTES),
    Stream.decodeText(),
    Stream.mkString,
  );
}, Effect.scoped);

/** The reason of a guard's denial, or nothing when it has no objection. */
export function denialIn(answer: string): Effect.Effect<string | undefined, string> {
  if (!answer.trim()) return Effect.undefined;
  const parsed = parseJson(answer.trim());
  const { decision, reason } = isMapping(parsed) ? parsed : {};
  if (decision === "allow") return Effect.undefined;
  if (decision !== "deny") {
    return Effect.fail(
      `it answered ${oneLine(answer, 100)}, and not {"decision": "allow"} or {"decision": "deny", "reason": "…"}`,
    );
  }
  const text = typeof reason === "string" ? reason.trim().slice(0, MAX_REASON).toWellFormed() : "";
  return Effect.succeed(text || "A hook refused this call.");
}
