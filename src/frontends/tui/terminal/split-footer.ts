import { CliRenderer, type OptimizedBuffer } from "@opentui/core";

/**
 * The private members of the renderer that we depend on. Left to itself it erases finished rows at a resize, or the
 * whole scrollback. The terminal tests fail if an upgrade changes any of these.
 */
interface Internals {
  _terminalWidth: number;
  forceFullRepaintRequested: boolean;
  splitStartupSeedTimeoutId: Timer | null;
  readonly sigwinchHandler: () => void;
  resetSplitScrollback(row: number): void;
  clearSplitStartupCursorSeed(): void;
  clearPendingSplitFooterTransition(): void;
  enqueueRenderedScrollbackCommit(commit: { readonly snapshot: OptimizedBuffer }): void;
}

const internalsOf = (renderer: CliRenderer): Internals => renderer as unknown as Internals;

/** A renderer that leaves resizes to us, and writes on our thread: it would wait for another by busy polling. */
export function newRenderer(...parameters: ConstructorParameters<typeof CliRenderer>): CliRenderer {
  process.env.OTUI_STDOUT_THREAD = "false";
  const renderer = new CliRenderer(...parameters);
  delete process.env.OTUI_STDOUT_THREAD;
  process.off("SIGWINCH", internalsOf(renderer).sigwinchHandler);
  return renderer;
}

/**
 * Takes the terminal. The renderer would wait only 120 ms to learn where the cursor is, less than a slow link needs, and
 * then draw over the top of the screen. This waits longer, and falls back on the bottom.
 */
export async function setUp(renderer: CliRenderer, patienceMs: number): Promise<void> {
  const internals = internalsOf(renderer);
  internals.resetSplitScrollback(renderer.terminalHeight);
  await renderer.setupTerminal();
  if (!internals.splitStartupSeedTimeoutId) return;
  clearTimeout(internals.splitStartupSeedTimeoutId);
  internals.splitStartupSeedTimeoutId = setTimeout(() => {
    internals.clearSplitStartupCursorSeed();
    renderer.requestRender();
  }, patienceMs);
}

/** Makes the renderer go on at `row` of a terminal of this size, with a footer of one row, and erase nothing. */
export function restartAt(renderer: CliRenderer, row: number, columns: number, rows: number): void {
  const internals = internalsOf(renderer);
  renderer.footerHeight = 1;
  // It erases rows above the footer when it sees the width shrink, or a change of height still waiting.
  internals.clearPendingSplitFooterTransition();
  internals._terminalWidth = 0;
  renderer.resize(columns, rows);
  internals.resetSplitScrollback(row);
  internals.forceFullRepaintRequested = true;
}

/** Adds cells to the scrollback, and takes over their buffer. A scrollback surface would lay out and paint them twice. */
export function commit(renderer: CliRenderer, snapshot: OptimizedBuffer): void {
  internalsOf(renderer).enqueueRenderedScrollbackCommit({ snapshot });
}
