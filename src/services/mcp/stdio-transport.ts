import { ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { Effect } from "effect";
import { messageOf } from "../../domain/errors";
import type { McpAddress } from "../../domain/mcp";
import { oneLine } from "../../domain/plain-text";
import { follow, spawn } from "../../host/process";

/** All that a server inherits of our environment. It gets a secret only when its `env` names it. */
const INHERITED =
  /^(HOME|LOGNAME|PATH|SHELL|TERM|USER|LANG|LC_\w+|TZ|TMPDIR|TE?MP|APPDATA|LOCALAPPDATA|HOMEDRIVE|HOMEPATH|PATHEXT|COMSPEC|PROGRAMFILES|SYSTEMDRIVE|SYSTEMROOT|USERNAME|USERPROFILE)$/i;
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const STDERR_TAIL_BYTES = 400;
const GRACE_MS = 200;

/**
 * Starts a server, which ends with the scope, along with all that it started. The SDK's own transport would leave a
 * wrapper script's children behind. `onEnd` hears why the server is gone before any waiting request does.
 */
export const stdioTransport = Effect.fnUntraced(function* (
  address: Extract<McpAddress, { transport: "stdio" }>,
  cwd: string,
  onEnd: (reason: string) => void,
) {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const child = yield* spawn({
    argv: [address.command, ...address.args],
    cwd,
    env: { ...Object.fromEntries(inherited), ...address.env },
    input: "pipe",
    graceMs: GRACE_MS,
  });

  const transport: Transport = {
    start: async () => {},
    async send(message) {
      try {
        await child.stdin.write(serializeMessage(message));
        await child.stdin.flush();
      } catch {
        // The pipe is broken, and the exit that follows tells why.
      }
    },
    async close() {
      transport.onclose?.();
    },
  };
  const end = (reason: string): void => {
    onEnd(reason);
    transport.onclose?.();
  };

  const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });
  function deliver(): void {
    while (true) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch {
        // Servers log to stdout by mistake, and a line of JSON that is no message is no reason to drop them.
      }
    }
  }

  let stderr = Buffer.alloc(0);
  const { exited } = yield* follow(child, (chunk, stream) => {
    if (stream === "stderr") {
      stderr = Buffer.concat([stderr, chunk.subarray(-STDERR_TAIL_BYTES)]).subarray(-STDERR_TAIL_BYTES);
      return;
    }
    try {
      buffer.append(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    } catch (error) {
      return end(`it sent a message that is too long (${messageOf(error)})`);
    }
    deliver();
  });
  yield* Effect.forkScoped(
    Effect.map(exited, (code) => {
      const lastWords = oneLine(stderr.toString(), STDERR_TAIL_BYTES);
      end(`it exited with code ${code}${lastWords ? `: ${lastWords}` : ""}`);
    }),
  );
  return transport;
});
