/** The options of a program that take a value, as in `-n --lines`. */
export type Valued = string;

export interface Arguments {
  /** By name, with its dashes. A cluster such as `-rn` counts as each of its letters. */
  readonly options: readonly (readonly [name: string, value: string | undefined])[];
  readonly operands: readonly string[];
  /** Whether one of these options is given. Most programs take the start of a long option for the whole. */
  has(names: string): boolean;
  valuesOf(names: string): string[];
}

/** Splits arguments as `getopt_long` does. */
export function splitArguments(args: readonly string[], valued: Valued = ""): Arguments {
  const takesValue = new Set(valued.split(" "));
  const options: [string, string | undefined][] = [];
  const operands: string[] = [];
  const rest = args.toReversed();
  for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
    if (arg === "--") operands.push(...rest.splice(0).reverse());
    else if (arg === "-" || !arg.startsWith("-")) operands.push(arg);
    else if (arg.startsWith("--")) {
      const [name = "", ...value] = arg.split("=");
      options.push([name, value.length > 0 ? value.join("=") : takesValue.has(name) ? rest.pop() : undefined]);
    } else {
      for (let index = 1; index < arg.length; index++) {
        const name = `-${arg[index]}`;
        options.push([name, takesValue.has(name) ? arg.slice(index + 1) || rest.pop() : undefined]);
        if (takesValue.has(name)) break;
      }
    }
  }
  const named = (names: string): typeof options =>
    options.filter(([given]) =>
      names.split(" ").some((name) => (given.startsWith("--") ? name.startsWith(given) : name === given)),
    );
  return {
    options,
    operands,
    has: (names) => named(names).length > 0,
    valuesOf: (names) => named(names).flatMap(([, value]) => value ?? []),
  };
}
