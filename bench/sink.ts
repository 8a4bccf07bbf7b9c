/**
 * A Chat Completions server that parses nothing, so that a long history adds no work of its own to what is timed.
 * `answer` is called when a request's last byte has come, and gives the reply's one delta.
 */
export function startSink(answer: (bytes: number) => object) {
  return Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const delta = answer((await request.bytes()).length);
      return new Response(`data: ${JSON.stringify({ choices: [{ delta, finish_reason: "stop" }] })}\n\n`);
    },
  });
}
