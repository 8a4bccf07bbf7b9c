import { existsSync, readdirSync } from "node:fs";
import { homedir, totalmem } from "node:os";
import { basename, dirname, join } from "node:path";
import { Effect, Schedule } from "effect";
import { UserError } from "../../../domain/errors";
import { follow, spawn } from "../../../host/process";
import { notify } from "../../frontend/events";
import { Prompter } from "../../frontend/prompter";
import { llamaCpp, type LocalModel } from "./servers";
import { download, weightsThatFit } from "./weights";

/** Left to itself the server takes the model's full window, which can need more memory than the weights. */
const CONTEXT_WINDOW = "32768";
const LOG_TAIL = 4000;
const LINES_SHOWN = 4;

export const findLlamaServer = (): string | undefined => Bun.which("llama-server") ?? undefined;

/** Weights from an earlier download, else those that the user agrees to download now. */
export const obtainWeights = Effect.fnUntraced(function* (wanted: string | undefined) {
  const folder = join(homedir(), ".bettercode", "models");
  const isWanted = (file: string): boolean => wanted === undefined || file === wanted;
  const saved = (existsSync(folder) ? readdirSync(folder) : []).filter((file) => file.endsWith(".gguf")).sort();
  const have = saved.find(isWanted);
  if (have) return join(folder, have);

  const offers = weightsThatFit(Math.min(totalmem(), process.constrainedMemory() || Infinity));
  const prompter = yield* Prompter;
  const options = offers
    .filter(({ file }) => isWanted(file))
    .map(({ file, gigabytes, repository }) => ({
      value: file,
      label: `Download ${file} (${gigabytes} GB)`,
      detail: `from ${repository} on Hugging Face, into ~/.bettercode/models`,
    }));
  const title = "No local model server is running. Start llama-server with a model that fits this machine?";
  const answer =
    options.length > 0
      ? yield* prompter.choose({ title, options: [...options, { value: "no", label: "No" }] })
      : undefined;
  const weights = offers.find(({ file }) => file === answer);
  if (!weights) {
    const cause = wanted ? `There is no ${wanted} here.` : "No local model server is running.";
    const choices = [...new Set([...saved, ...offers.map(({ file }) => file)])].join(", ");
    const offer = choices && `, or run bettercode --local in a terminal for one of: ${choices}`;
    return yield* new UserError({ message: `${cause} Pass --model with the path of a GGUF file${offer}.` });
  }
  yield* download(weights, join(folder, weights.file));
  return join(folder, weights.file);
});

/** Serves the weights on a free port until the scope closes. The key keeps other users and web pages out. */
export const startLlamaServer = Effect.fnUntraced(function* (program: string, weights: string) {
  const port = freePort();
  const apiKey = crypto.randomUUID();
  yield* notify("info", `Starting llama-server with ${basename(weights)}`);
  const child = yield* spawn({
    argv: [program, "--model", weights, "--host", "127.0.0.1", "--port", String(port), "--jinja"],
    cwd: dirname(weights),
    env: { LLAMA_ARG_CTX_SIZE: CONTEXT_WINDOW, ...process.env, LLAMA_API_KEY: apiKey },
  }).pipe(Effect.mapError(({ message }) => new UserError({ message })));

  let log = "";
  const { exited } = yield* follow(child, (chunk) => (log = (log + Buffer.from(chunk).toString()).slice(-LOG_TAIL)));
  const died = Effect.flatMap(exited, (code) => {
    const advice = "Update llama.cpp, or try another model.";
    const message = `llama-server exited with ${code}. ${advice} From its log:\n${causeIn(log)}`;
    return Effect.fail(new UserError({ message }));
  });
  const listed = Effect.retry(llamaCpp({ origin: `http://127.0.0.1:${port}`, apiKey }), Schedule.spaced("100 millis"));
  const [model] = yield* Effect.raceFirst(listed, died);
  return { model: model as LocalModel, apiKey };
});

/** The first errors name the cause, and those after them only repeat that loading failed. */
function causeIn(log: string): string {
  const lines = log.trim().split("\n");
  const errors = lines.filter((line) => /^\S+ E |error/i.test(line));
  return (errors.length > 0 ? errors.slice(0, LINES_SHOWN) : lines.slice(-LINES_SHOWN)).join("\n");
}

function freePort(): number {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}
