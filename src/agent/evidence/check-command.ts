import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { layersOf } from "../../services/permission/shell/simple-command";
import { wordOf } from "../../services/permission/shell/words";

const CHECKERS =
  /^(jest|vitest|mocha|ava|tsc|tsgo|eslint|oxlint|biome|playwright|pytest|unittest|py_compile|tox|nox|mypy|pyright|ruff|flake8|pylint|golangci-lint|staticcheck|ctest|rspec|rubocop|phpunit|shellcheck|bats|rustc|javac|gcc|g\+\+|cc|clang(\+\+)?)$/;
const RUNNERS =
  /^(npm|pnpm|yarn|bun|deno|cargo|go|make|just|rake|mix|swift|zig|dotnet|cmake|bazel|mvnw?|gradlew?|composer)$/;
/** These run what their first operand names. */
const STARTERS = /^(npx|bunx|uvx?|poetry|pdm|pipenv|bundle|node|tsx|python[\d.]*|ruby|perl|php|(ba|z)?sh)$/;
const TASK = /(^|[^a-z])(tests?|nextest|spec|(type)?check|lint|clippy|vet|build|compile|verify)($|[^a-z])/i;

/** Whether these words test, build or lint something. It goes by names, and so errs towards no. */
function isCheck([first = "", ...args]: readonly string[]): boolean {
  if (args.some((arg) => /^(--version|--help|--collect-only|--list|--dry-run)$/.test(arg))) return false;
  const program = first.slice(first.lastIndexOf("/") + 1);
  if (CHECKERS.test(program)) return true;
  const operands = args.filter((arg) => !/^([-+]|(run|exec|x)$)/.test(arg));
  if (STARTERS.test(program)) {
    const [script = "", ...rest] = operands;
    if (args.some((arg) => /^(-c|-e|-p|--eval)$/.test(arg))) return false;
    return args.includes("--test") || TASK.test(script) || isCheck([script, ...rest]);
  }
  if (!RUNNERS.test(program)) return first.includes("/") && !first.startsWith("/") && TASK.test(first);
  if (
    /^(install|i|add|remove|get|new|init|view)$/.test(operands[0] ?? "") ||
    (program === "cargo" && args[0] === "run")
  )
    return false;
  return operands.length === 0
    ? program === "make"
    : operands.slice(0, 2).some((word) => TASK.test(word) || CHECKERS.test(word));
}

function runsCheck({ name, args }: Command): boolean {
  if (!name) return false;
  const { layers } = layersOf({ settings: [], words: [name, ...args].map((word) => wordOf(word, "")) });
  return isCheck((layers.at(-1) ?? []).map(({ text }) => text));
}

export interface CheckLine {
  /** An exit code of 0 means that each of its checks passed. */
  readonly decides: boolean;
  /** Nothing that could change a file follows the last of them. */
  readonly comesLast: boolean;
}

/** What may follow a check without running anything that writes. */
const MERE_ENDING = /\b(echo|exit) [^;&|<>`(\n]*|\btrue\b|[\s;&|)}]/g;

/** Nothing for a command line that holds no check. */
export function checkIn(line: string): CheckLine | undefined {
  const options = { pipefail: /\bset\s+-\w*(\s+-)?o\s+pipefail/.test(line), errexit: /\bset\s+-[a-z]*e/.test(line) };
  const found: { readonly decides: boolean; readonly end: number }[] = [];
  /** `end` is that of the pipeline or redirection which the node is part of. */
  function visit(node: SyntaxNode, decides: boolean, end: number): void {
    if (node.type === "Command" && runsCheck(node)) found.push({ decides, end: Math.max(end, node.end) });
    const parts = "commands" in node ? (node.commands as readonly SyntaxNode[]) : [];
    const ownEnd = node.type === "Pipeline" || node.type === "Redirected" ? Math.max(end, node.end) : 0;
    forEachChild(node, (child) => visit(child, decides && passesOn(node, parts.indexOf(child), options), ownEnd));
  }
  visit(parse(line), true, 0);
  const last = found.at(-1);
  return (
    last && {
      decides: found.every(({ decides }) => decides),
      comesLast: !line.slice(last.end).replace(MERE_ENDING, ""),
    }
  );
}

/** Whether the failure of a node's part at `index` is always the node's. */
function passesOn(
  node: SyntaxNode,
  index: number,
  options: { readonly pipefail: boolean; readonly errexit: boolean },
): boolean {
  switch (node.type) {
    case "Script":
    case "CompoundList":
      return index === node.commands.length - 1 || (options.errexit && node.commands[index]?.command.type !== "AndOr");
    case "Statement":
      return !node.background;
    case "AndOr":
      return !node.operators.slice(Math.max(0, index - 1)).includes("||");
    case "Pipeline":
      return (
        node.prefixes.every(({ type }) => type === "Time") && (options.pipefail || index === node.commands.length - 1)
      );
    default:
      return node.type === "Subshell" || node.type === "BraceGroup" || node.type === "Redirected";
  }
}
