import { END_ARGUMENT, selfArgv } from "./self";

/** Keeps the latest line, and acts on it when its input ends, which it does however we die. */
const SCRIPT = 'while read -r line; do pids=$line; done; [ -z "$pids" ] || exec "$@" $pids';

/**
 * Starts a shell that outlives us, to end the process trees that a `kill -9` leaves. The result tells it which they are.
 * A parent-death signal would reach only a command's first process.
 */
export function startWatchdog(): (pids: readonly number[]) => void {
  try {
    const cmd = ["/bin/sh", "-c", SCRIPT, "bettercode-watchdog", ...selfArgv(), END_ARGUMENT];
    const shell = Bun.spawn({ cmd, cwd: "/", env: {}, detached: true, stdio: ["pipe", "ignore", "ignore"] });
    shell.unref();
    return (pids) =>
      void Promise.try(() => Promise.all([shell.stdin.write(`${pids.join(" ")}\n`), shell.stdin.flush()])).catch(
        () => {},
      );
  } catch {
    // Commands still run, and still end with any other kind of exit.
    return () => {};
  }
}
