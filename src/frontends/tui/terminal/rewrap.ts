export interface Size {
  readonly columns: number;
  readonly rows: number;
}

/** The live area's rows on each side of the cursor's. All reach the terminal's edge. */
export interface AroundCursor {
  readonly above: number;
  readonly below: number;
}

/** Whether a terminal rewraps rows that have become too long. Nearly all do that name themselves. */
export function rewraps(name: string): boolean {
  return name ? name !== "XTerm" : ["WT_SESSION", "VTE_VERSION", "STY"].some((mark) => process.env[mark]);
}

/**
 * How far above the cursor the live area starts after a terminal has rewrapped it. In doubt this is too little, which
 * leaves a stale row, and not too much, which would erase a finished one.
 */
export function rowsToTop({ above, below }: AroundCursor, name: string, from: Size, to: Size): number {
  const added = Math.ceil(from.columns / to.columns) - 1;
  // xterm.js moves the cursor down for the rows that it adds below it too. It drops those first when it gets shorter.
  const pushing = /^(vscode|xterm\.js)/.test(name) ? Math.max(0, below - Math.max(0, from.rows - to.rows)) : 0;
  return above + (above + pushing) * added;
}
