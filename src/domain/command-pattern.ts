import { escapeGlob } from "./rule-glob";

/** Their arguments decide the harm, so one approval says nothing about the next call. */
const EXACT_ONLY =
  /^(rm|rmdir|mv|cp|dd|ln|tee|sed|g?awk|find|chmod|chown|kill|pkill|killall|truncate|shred|curl|wget|nc|ssh|scp|rsync|sudo|doas|su|env|xargs|watch|eval|exec|trap|source|\.|export|alias|cd|pushd)$/;
const INTERPRETER = /^((ba|z|da|k|fi)?sh|python[\d.]*|node|deno|bun|ruby|perl|php|lua|pwsh|powershell)$/;
const HAS_SUBCOMMANDS =
  /^(git|gh|cargo|rustup|go|npm|npx|pnpm|yarn|bunx|pip3?|uvx?|poetry|conda|docker|podman|kubectl|helm|terraform|aws|gcloud|az|make|just|mvn|gradlew?|dotnet|swift|bundle|composer|brew|apt|apt-get|systemctl)$/;
/** After these, the next word is what really runs. */
const LEADS_ON = /^(run|exec|dlx|x|-m|compose)$/;
const DISCARDS_WORK = /^git (reset|clean|checkout|restore|config|push .*(--force|-f\b))/;
const MAX_EXACT_CHARS = 200;

/** The pattern to offer for a command with these words, such as `cargo test *`. */
export function commandPattern(words: readonly string[]): string | undefined {
  const start = Math.max(
    0,
    words.findIndex((word) => !/^\w+=/.test(word)),
  );
  const [path = "", ...args] = words.slice(start);
  // With no script named, it runs whatever is piped to it.
  if (INTERPRETER.test(path.split("/").at(-1) ?? "") && args.every((arg) => arg.startsWith("-"))) return undefined;
  const kept = DISCARDS_WORK.test([path, ...args].join(" ")) ? undefined : keptArguments(path.split("/").at(-1), args);
  const text = words.slice(0, kept === undefined ? words.length : start + 1 + kept).join(" ");
  if (text.length > MAX_EXACT_CHARS || /\p{Cc}/u.test(text)) return undefined;
  return escapeGlob(text) + (kept === undefined ? "" : " *");
}

/** How many arguments say what the command is. Nothing when all of them do. */
function keptArguments(program = "", args: readonly string[]): number | undefined {
  if (EXACT_ONLY.test(program) || !/^[\p{L}\p{N}_.+-]+$/u.test(program)) return undefined;
  if (!INTERPRETER.test(program) && !HAS_SUBCOMMANDS.test(program)) return 0;
  const count = LEADS_ON.test(args[0] ?? "") && program !== "cargo" ? 2 : program === "gh" ? 2 : 1;
  const last = args[count - 1] ?? "";
  const named = /^[\p{L}\p{N}@._][\p{L}\p{N}@./:_-]*$/u.test(last) && last !== "eval";
  return named && !(count === 2 && (INTERPRETER.test(last) || EXACT_ONLY.test(last))) ? count : undefined;
}
