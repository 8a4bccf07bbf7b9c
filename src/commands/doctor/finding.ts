export interface Finding {
  readonly area: string;
  /** Only a `problem` makes the check fail. */
  readonly level: "ok" | "note" | "problem";
  /** What was found and, unless all is well, what to do about it. */
  readonly text: string;
}
