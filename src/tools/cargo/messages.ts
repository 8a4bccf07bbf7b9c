import type { Diagnostic } from "../../domain/diagnostics";
import { oneLine } from "../../domain/plain-text";

interface Span {
  readonly file_name: string;
  readonly line_start: number;
  readonly column_start: number;
  readonly is_primary: boolean;
  readonly label: string | null;
  readonly suggested_replacement: string | null;
  readonly expansion: { readonly span: Span } | null;
}

interface Message {
  readonly level: string;
  readonly code: { readonly code: string } | null;
  readonly message: string;
  readonly spans: readonly Span[];
  readonly children: readonly Message[];
}

/** One line of `--message-format=json`. */
export type CargoRecord =
  | { readonly reason: "compiler-message"; readonly manifest_path: string; readonly message: Message }
  | { readonly reason: "build-finished"; readonly success: boolean }
  | { readonly reason: "compiler-artifact" | "build-script-executed" };

export function parseRecord(line: string): CargoRecord | undefined {
  try {
    return line.startsWith('{"reason":"') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

const SUMMARY = /^aborting due to|^\d+ warnings? emitted/;
const MAX_HELP = 160;

/** Keeps the place, the message, its labels and the first piece of advice. `locate` gives a file's name for the model. */
export function diagnosticOf(record: Message, locate: (file: string) => string): Diagnostic | undefined {
  const { level, code, message, spans, children } = record;
  if (!/^(error|warning)/.test(level) || SUMMARY.test(message)) return undefined;
  const severity = level === "warning" ? "warning" : "error";
  const primary = spans.find((span) => span.is_primary);
  const place = primary && callSite(primary);

  const related = spans.filter((span) => span !== primary && span.label && !isElsewhere(span));
  const labels = related.map(
    (span) =>
      `${span.file_name === place?.file_name ? "line " : `${locate(span.file_name)}:`}${span.line_start}: ${span.label}`,
  );
  const label = primary?.label && !message.includes(primary.label) ? `: ${primary.label}` : "";
  // With no place, as when linking fails, the notes are all there is.
  const notes = place ? [] : children.map((child) => oneLine(child.message, MAX_HELP));
  return {
    file: place ? locate(place.file_name) : "",
    line: place?.line_start ?? 0,
    column: place?.column_start ?? 0,
    severity,
    code: code?.code ?? "",
    message: [
      message + label,
      ...(BORROWING.test(code?.code ?? "") ? labels : []),
      ...notes.reverse(),
      advice(children),
    ]
      .filter(Boolean)
      .join("; "),
  };
}

/** Errors of the borrow checker make no sense without the other places that take part. */
const BORROWING = /^E0(38[124]|499|50[0-7]|515|521|597|716)$/;

function advice(children: readonly Message[]): string | undefined {
  const help = children.find(
    ({ level, message }) => level === "help" && !/^for further|^to override|^the following other/.test(message),
  );
  const code = help?.spans.length === 1 && help.spans[0]?.suggested_replacement?.trim();
  return (
    help && oneLine(code && !help.message.includes(code) ? `${help.message}: \`${code}\`` : help.message, MAX_HELP)
  );
}

/** In the standard library or a dependency. A workspace's own files have relative names. */
const isElsewhere = ({ file_name }: Span): boolean => /^([/<]|\w:)/.test(file_name);

function callSite(span: Span): Span {
  return isElsewhere(span) && span.expansion ? callSite(span.expansion.span) : span;
}

const PROGRESS =
  /^ +(Compiling|Checking|Documenting|Finished|Fresh|Blocking|Download\w+|Doc-tests|Running|Executable) |^(warning: build failed, waiting|error: could not compile .* previous error|warning: .* generated \d+ warning)/;
const ROUTINE =
  /^(test .* \.\.\. ok|running \d+ tests?|test result: ok\. 0 passed; 0 failed; 0 ignored.*|note: run with `RUST_BACKTRACE.*|failures:|\s*)$/;

/** Without cargo's progress lines. */
export function withoutProgress(stderr: string): string {
  return stderr
    .split(/\r?\n/)
    .filter((line) => line.trim() && !PROGRESS.test(line))
    .join("\n");
}

/** Without the tests that passed, and without timings, which would make each run's result a different one. */
export function withoutPassed(stdout: string): string {
  const lines = stdout.split(/\r?\n/).filter((line) => !ROUTINE.test(line));
  return lines
    .map((line) =>
      line.replace(/^(test result: .*); finished in .*/, "$1").replace(/; 0 (ignored|measured|filtered out)/g, ""),
    )
    .join("\n");
}
