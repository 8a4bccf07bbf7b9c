import { fstatSync, writeSync } from "node:fs";
import { errnoOf } from "../domain/errors";

export const STDOUT = 1;
export const STDERR = 2;

/** Writes at once, without the cost of starting `process.stdout`. A reader that has gone away is no error. */
export function print(fd: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length;) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      if (errnoOf(error) !== "EAGAIN") return;
      Bun.sleepSync(1);
    }
  }
}

export function isTerminal(fd: number): boolean {
  // Asked second, because loading `node:tty` takes milliseconds.
  return fstatSync(fd).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(fd);
}
