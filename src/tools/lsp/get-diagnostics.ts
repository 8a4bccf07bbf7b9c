import { Effect } from "effect";
import { isWithin } from "../../domain/access";
import { counted, type Diagnostic, isError, parseFilter } from "../../domain/diagnostics";
import { ToolError } from "../../domain/errors";
import type { ToolOutput } from "../../domain/tool";
import { Project } from "../../services/project/project";
import { diagnose, diagnosticsOf } from "./diagnose";
import type { Findings } from "./freshness";
import { withServer } from "./pool";
import { type Sources, sourcesAt } from "./sources";

const MAX_FILES = 100;
const MAX_WORKSPACES = 4;
/** For a server that checks everything at once, enough to find one file that belongs to the build. */
const SAMPLE = 5;

export const getDiagnostics = Effect.fnUntraced(function* (args: { readonly path?: string; readonly filter?: string }) {
  const filter = yield* Effect.fromResult(parseFilter(args.filter));
  const target = (yield* Project).resolve(args.path ?? ".");
  const sources = yield* sourcesAt(args.path);
  const answers = yield* Effect.forEach(sources.slice(0, MAX_WORKSPACES), (one) => ask(one, target), {
    concurrency: "unbounded",
  });

  const reasons = [...new Set(answers.flatMap(({ reason }) => reason ?? []))];
  const checked = answers.reduce((sum, answer) => sum + answer.checked, 0);
  if (checked === 0) {
    return yield* new ToolError({
      code: "SERVER_UNAVAILABLE",
      message: `Diagnostics are unknown. ${reasons.join(". ")}`,
    });
  }
  const left = sources.reduce((sum, { paths }) => sum + paths.length, 0) - checked;
  const unknown = `[unknown for ${counted(left, "more file")}: ${reasons.join(". ") || "give a narrower path"}]`;
  const caveat = left > 0 ? `\n${unknown}` : reasons.map((reason) => `\n[${reason}]`).join("");
  const text = filter(answers.flatMap(({ diagnostics }) => diagnostics));
  const result: ToolOutput = { output: text + caveat, metadata: { checked } };
  return result;
});

const ask = Effect.fnUntraced(function* ({ workspace, paths }: Sources, target: string) {
  const found: Findings = new Map();
  let isWhole = false;
  const asked = yield* Effect.result(
    withServer(workspace, (server) => {
      isWhole = server.checksAll;
      return diagnose(server, paths.slice(0, isWhole ? SAMPLE : MAX_FILES), found);
    }),
  );
  const wanted = new Map([...found].filter(([path]) => isWithin(target, path)));
  const diagnostics: Diagnostic[] = yield* diagnosticsOf(wanted);
  if (asked._tag === "Failure") return { diagnostics, checked: wanted.size, reason: asked.failure.message };
  // An error elsewhere can stop the compiler before it gets to these files.
  const elsewhere = (yield* diagnosticsOf(found)).find((one) => isError(one) && !diagnostics.some(isError));
  const reason = elsewhere && `the build fails in ${elsewhere.file}, which can hide errors here`;
  return { diagnostics, checked: isWhole ? paths.length : wanted.size, reason };
});
