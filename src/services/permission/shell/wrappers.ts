import type { Word } from "./words";

/** Variables that cannot make a program do something else. */
const HARMLESS_VARIABLE =
  /^(LANG|LANGUAGE|LC_\w+|TZ|TERM|COLUMNS|CI|DEBUG|NO_COLOR|FORCE_COLOR|NODE_ENV|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE|CGO_ENABLED)$/;

export function isHarmlessSetting(assignment: string): boolean {
  return HARMLESS_VARIABLE.test(assignment.slice(0, assignment.indexOf("=")));
}

/** Whether a variable is the script's own: by custom, those that programs read are in capitals. */
export function isScriptVariable(name: string): boolean {
  return HARMLESS_VARIABLE.test(name) || (/^[a-z_][a-z\d_]*$/.test(name) && !/proxy|^npm_/.test(name));
}

interface Wrapper {
  /** Matches its options that take the next word. */
  readonly valued?: RegExp;
  /** Matches its options that change nothing of note. Absent when the wrapper itself needs approval. */
  readonly harmless?: RegExp;
  /** Words between its options and the command. */
  readonly operands?: number;
}

const WRAPPERS = new Map<string, Wrapper>([
  ["timeout", { valued: /^(-[sk]|--signal|--kill-after)$/, harmless: /^-/, operands: 1 }],
  ["nice", { valued: /^(-n|--adjustment)$/, harmless: /^-/ }],
  ["stdbuf", { valued: /^-[ioe]$/, harmless: /^-/ }],
  ["time", { valued: /^-[fo]$/, harmless: /^-[pvf]$/ }],
  ["env", { valued: /^(-[uC]|--unset|--chdir)$/, harmless: /^--$/ }],
  ["command", { harmless: /^(-p|--)$/ }],
  ["builtin", { harmless: /^--$/ }],
  ["nohup", { harmless: /^--$/ }],
  ["exec", { valued: /^-a$/, harmless: /^--$/ }],
  ["sudo", { valued: /^(-[a-zA-Z]*[ugChprtDUT]|--user|--group)$/ }],
  ["doas", { valued: /^-[uC]$/ }],
  ["xargs", { valued: /^-[IanPLdEs]$/ }],
  ["watch", { valued: /^-n$/ }],
  ["ionice", { valued: /^-[cn]$/ }],
  ["flock", { valued: /^-[wE]$/, operands: 1 }],
  ["setsid", {}],
  ["busybox", {}],
]);

/** The name by which a program is known, wherever it lies and however a case-blind disk lets it be written. */
export function programOf(word: Word | undefined): string {
  return (word?.value?.split(/[/\\]/).at(-1) ?? "").toLowerCase().replace(/\.exe$/, "");
}

/** The command that a wrapper runs. `harmless` means that approving that command is approving the whole. */
export function unwrap(words: readonly Word[]): { inner: readonly Word[]; harmless: boolean } | undefined {
  const program = programOf(words[0]);
  const wrapper = WRAPPERS.get(program);
  if (!wrapper || (program === "command" && /^-[vV]$/.test(words[1]?.text ?? ""))) return undefined;
  let harmless = wrapper.harmless !== undefined && words[0]?.value === program;
  let index = 1;
  for (let word; (word = words[index]); index++) {
    const text = word.value ?? word.source;
    if (text.startsWith("-")) {
      harmless &&= wrapper.harmless?.test(text) === true;
      if (wrapper.valued?.test(text)) index++;
    } else if (/^(env|sudo)$/.test(program) && /^\w+=/.test(text)) harmless &&= isHarmlessSetting(text);
    else break;
  }
  index += wrapper.operands ?? 0;
  harmless &&= words.slice(0, index).every(({ value }) => value !== undefined);
  return index < words.length ? { inner: words.slice(index), harmless } : undefined;
}

/** The commands in the `-exec` clauses of `find`. */
export function findClauses(words: readonly Word[]): (readonly Word[])[] {
  return words.flatMap(({ value }, index) => {
    if (!/^-(exec|ok)(dir)?$/.test(value ?? "")) return [];
    const end = words.findIndex((word, at) => at > index && (word.value === ";" || word.value === "+"));
    return end < 0 ? [] : [words.slice(index + 1, end)];
  });
}

/**
 * For a command that runs text as a script: that text, which is absent when it is not known beforehand. `harmless`
 * means that it does nothing but run the script.
 */
export function scriptOf(
  [first, ...args]: readonly Word[],
  input: string | undefined,
): { text: string | undefined; harmless: boolean } | undefined {
  const program = programOf(first);
  if (program === "trap") return args.length > 1 ? { text: args[0]?.value, harmless: false } : undefined;
  if (program === "eval") {
    const known = args.every(({ value }) => value !== undefined);
    return { text: known ? args.map(({ value }) => value).join(" ") : undefined, harmless: false };
  }
  if (!/^((ba|z|da|k)?sh|su)$/.test(program)) return undefined;
  const flag = args.findIndex(({ text }) => /^-[a-z]*c[a-z]*$/.test(text));
  if (flag >= 0) {
    const harmless = first?.value === "bash" && args.length === 2 && /^-[eu]*c$/.test(args[0]?.text ?? "");
    const script = args.slice(flag + 1).find(({ text }) => !text.startsWith("-"));
    return { text: script?.value, harmless };
  }
  const readsInput = args.every(({ text }) => /^-(?!-\w)/.test(text)) || args.some(({ text }) => text === "-s");
  return readsInput ? { text: input, harmless: false } : undefined;
}
