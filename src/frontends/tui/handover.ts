import { messageOf } from "../../domain/errors";
import type { Painter } from "./painter";

/** Gives the terminal to the shell or an editor, and takes it again below whatever that has printed. */
export class Handover {
  isAway = false;

  constructor(
    private readonly painter: Painter,
    private readonly complain: (text: string) => void,
  ) {}

  readonly suspend = (): void => {
    if (process.platform === "win32") return;
    const stop = (): void => {
      // With no handler the signal stops the whole job, and the call returns at `fg`.
      process.off("SIGTSTP", this.suspend).kill(0, "SIGTSTP");
      process.on("SIGTSTP", this.suspend);
    };
    if (this.isAway) stop();
    else void this.away(async () => stop());
  };

  edit(text: string, take: (edited: string) => void): void {
    void this.away(async () => take(await (await import("./external-editor")).editOutside(text)));
  }

  private async away(work: () => Promise<void>): Promise<void> {
    if (this.isAway) return;
    this.isAway = true;
    await this.painter.close();
    await work().catch((error) => this.complain(messageOf(error)));
    this.isAway = false;
    await this.painter.open();
  }
}
