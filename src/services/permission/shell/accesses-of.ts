import { type AndOr, type Command, forEachChild, parse, type Redirect, type SyntaxNode } from "unbash";
import type { Access, CommandAccess } from "../../../domain/access";
import { escapeGlob } from "../../../domain/rule-glob";
import { isDisk, powershellDangerOf, WIPES_DISK } from "./hard-denials";
import { isStream, layersOf, simpleAccesses, type SimpleCommand } from "./simple-command";
import { expand, locate, wordOf } from "./words";
import { isScriptVariable } from "./wrappers";

interface Places {
  readonly root: string;
  readonly home: string;
}

export interface ShellOptions {
  readonly unsandboxed?: boolean;
  readonly powershell?: boolean;
}

type Folders = readonly (string | undefined)[];

const MAX_FOLDERS = 8;
const MAX_SCRIPT_DEPTH = 8;

/** All that a bash command touches when it starts in the project root: each command, substitution and redirection. */
export function accessesOf(command: string, places: Places, { unsandboxed, powershell }: ShellOptions = {}): Access[] {
  const accesses = powershell
    ? [{ ...opaque(command), danger: powershellDangerOf(command) }]
    : new Walk(places, [places.root], 0).script(command);
  if (!unsandboxed) return accesses;
  const marked = accesses.map((access): Access => {
    if (access.kind === "command") return { ...access, unsandboxed };
    return "by" in access && access.by ? { ...access, by: { ...access.by, unsandboxed } } : access;
  });
  // To leave the sandbox needs approval even if each part is harmless.
  const needsApproval = marked.some((access) => access.kind === "command" && !access.readOnly);
  return needsApproval ? marked : [...marked, { ...construct(command), unsandboxed }];
}

function opaque(text: string): CommandAccess {
  return { kind: "command", text, readOnly: false, opaque: true, knownStart: "" };
}

/** Something that is no command, and needs approval like one. */
function construct(text: string): CommandAccess {
  return { kind: "command", text, readOnly: false, pattern: /^.{1,80}$/.test(text) ? escapeGlob(text) : undefined };
}

/** Goes through a parse tree in order, and keeps track of the folders that the shell may be in. */
class Walk {
  private readonly found: Access[] = [];
  /** Where the latest command led, if it was a `cd` that succeeded. */
  private arrived: Folders | undefined;
  private inLoop = false;

  constructor(
    private readonly places: Places,
    public folders: Folders,
    private readonly depth: number,
  ) {}

  script(text: string): Access[] {
    if (this.depth > MAX_SCRIPT_DEPTH || text.includes("\0")) return [opaque(text)];
    try {
      const tree = parse(text);
      this.visit(tree);
      return hasErrors(tree) ? [opaque(text), ...this.found] : this.found;
    } catch (error) {
      // Nested deeper than the stack.
      if (error instanceof RangeError) return [opaque(text), ...this.found];
      throw error;
    }
  }

  private readonly visit = (node: SyntaxNode): void => {
    switch (node.type) {
      case "Command":
        return this.command(node);
      case "AndOr":
        return this.andOr(node);
      case "Redirect":
        this.redirect(node);
        break;
      case "Redirected":
        // The files are opened before the body can change folder.
        node.redirects.forEach(this.visit);
        return this.visit(node.command);
      case "Function":
        if (callsItself(node.body, node.name.value) > 1) {
          this.found.push({ ...opaque(node.name.text), danger: "it would start processes without end" });
        }
        this.folders = [undefined];
        break;
      case "For":
      case "Select":
      case "While":
      case "ArithmeticFor":
        return this.loop(node);
      default:
    }
    const hidden = hiddenWork(node);
    if (hidden) this.found.push(construct(hidden));
    forEachChild(node, this.visit);
  };

  /** A loop that changes folder starts its later rounds somewhere else. */
  private loop(node: SyntaxNode): void {
    const hidden = hiddenWork(node);
    if (hidden) this.found.push(construct(hidden));
    const [before, nested] = [this.folders, this.inLoop];
    this.inLoop = true;
    forEachChild(node, this.visit);
    if (!nested && this.folders.length > before.length) {
      this.folders = [undefined];
      forEachChild(node, this.visit);
    }
    this.inLoop = nested;
  }

  private andOr({ commands, operators }: AndOr): void {
    let reached = this.folders;
    for (const [index, command] of commands.entries()) {
      if (operators[index - 1] === "||") this.folders = reached;
      this.visit(command);
      reached = union(reached, this.folders);
      const certain = command.type === "Command" && operators[index] === "&&" && operators[index - 1] !== "||";
      if (certain && this.arrived) this.folders = this.arrived;
    }
    this.folders = reached;
  }

  private command(node: Command): void {
    forEachChild(node, this.visit);
    this.arrived = undefined;
    const assignments = node.prefix.filter((part) => part.type === "Assignment");
    if (!node.name) {
      this.found.push(...assignments.filter(({ name }) => !isScriptVariable(name)).map(({ text }) => construct(text)));
      return;
    }
    const command: SimpleCommand = {
      settings: assignments.map(({ text }) => text),
      words: [node.name, ...node.args].map((word) => wordOf(word, this.places.home)),
      input: inputOf(node),
    };
    const nested = (script: string): Access[] => {
      const walk = new Walk(this.places, this.folders, this.depth + 1);
      const accesses = walk.script(script);
      this.folders = union(this.folders, walk.folders);
      return accesses;
    };
    const accesses = simpleAccesses(command, { ...this.places, folders: this.folders, nested });
    const [program, ...args] = layersOf(command).layers.at(-1)!;
    if (!/^(cd|pushd|popd)$/.test(program?.value ?? "")) {
      for (const access of accesses) this.found.push(access);
      return;
    }

    const arrived = this.folders.map((folder) => {
      const [target, ...more] =
        args.length === 0 ? [this.places.home] : args.flatMap((arg) => expand(arg, folder) ?? "-");
      const known = program?.value !== "popd" && target !== undefined && more.length === 0 && !/^[-+]/.test(target);
      // The shell takes `link/..` by its spelling, which need not be where the system would go.
      return known && !/[^./]\/+\.\.(\/|$)/.test(target) ? locate(target, folder) : undefined;
    });
    const plain = command.settings.length === 0 && command.words[0]?.value === "cd" && !arrived.includes(undefined);
    const by = { ...(accesses[0] as CommandAccess), readOnly: plain };
    this.found.push(
      by,
      ...arrived.flatMap((path): Access[] => (path ? [{ kind: "read", path, names: true, by }] : [])),
    );
    this.arrived = plain ? arrived : undefined;
    this.folders = union(this.folders, arrived);
  }

  private redirect({ operator, target }: Redirect): void {
    if (!target || (operator.endsWith("&") && /^(\d+-?|-)$/.test(target.text))) return;
    const word = wordOf(target, this.places.home);
    const kind = operator === "<" || operator === "<&" ? "read" : "write";
    const text = `${operator} ${word.text}`;
    const paths = this.folders.flatMap((folder) => expand(word, folder)?.map((path) => locate(path, folder)));
    const known = paths.filter((path) => path !== undefined).filter((path) => !isStream(path));
    if (paths.includes(undefined)) this.found.push({ kind: "command", text, readOnly: false });
    if (kind === "write" && known.some(isDisk)) this.found.push({ ...opaque(text), danger: WIPES_DISK });
    const by: CommandAccess = { kind: "command", text, readOnly: true };
    for (const path of known) this.found.push({ kind, path, by });
  }
}

function union(first: Folders, second: Folders): Folders {
  const all = [...new Set([...first, ...second])];
  return all.length > MAX_FOLDERS ? [...all.slice(0, MAX_FOLDERS), undefined] : all;
}

function hasErrors(node: SyntaxNode): boolean {
  let broken = node.type === "Script" && (node.errors?.length ?? 0) > 0;
  if (/(Command|Process)(Expansion|Substitution)$/.test(node.type) && "script" in node && !node.script) broken = true;
  forEachChild(node, (child) => (broken ||= hasErrors(child)));
  return broken;
}

function callsItself(node: SyntaxNode, name: string, piped = false): number {
  let calls = piped && node.type === "Command" && node.name?.value === name ? 1 : 0;
  const spawns = piped || node.type === "Pipeline" || (node.type === "Statement" && node.background === true);
  forEachChild(node, (child) => (calls += callsItself(child, name, spawns)));
  return calls;
}

function inputOf({ redirects }: Command): SimpleCommand["input"] {
  const here = redirects.findLast(({ type }) => type !== "Redirect");
  if (here?.type === "HereString") return { text: here.target && wordOf(here.target, "").value };
  if (here?.type !== "HereDoc") return undefined;
  return { text: here.delimiter?.quoted || !/[$`\\]/.test(here.body.text) ? here.body.text : undefined };
}

/** Syntax that sets a variable that programs read, or evaluates one as arithmetic, where it can hold a command. */
function hiddenWork(node: SyntaxNode): string | undefined {
  switch (node.type) {
    case "ArithmeticWord":
      return /^\d+$/.test(node.value) ? undefined : `((${node.value}))`;
    case "ArithmeticCommandExpansion":
      return `((${node.text}))`;
    case "ParameterExpansion":
      return /^\$\{#?\w+(\[[@*\d]+\])?(\}|:?[-+?]|[#%/^,])/.test(node.text) ? undefined : node.text;
    case "Assignment":
      return node.index || /^\w+\+?=\(.*\[/s.test(node.text) ? node.text : undefined;
    case "TestUnary":
      return /^-[vR]$/.test(node.operator) ? `[[ ${node.operator} ${node.operand.text} ]]` : undefined;
    case "TestBinary": {
      const numeric = /^-(eq|ne|lt|le|gt|ge)$/.test(node.operator);
      const text = `${node.left.text} ${node.operator} ${node.right.text}`;
      return numeric && !/^(\d+|\$\?) \S+ \d+$/.test(text) ? `[[ ${text} ]]` : undefined;
    }
    case "For":
    case "Select":
      return isScriptVariable(node.name.value) ? undefined : `for ${node.name.text}`;
    case "FileDescriptorVariable":
      return `{${node.name}}`;
    case "Coproc":
      return "coproc";
    default:
      return undefined;
  }
}
