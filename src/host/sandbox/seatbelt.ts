import type { Backend } from "./policy";

export const SEATBELT_PROGRAM = "/usr/bin/sandbox-exec";

const DEVICES = '(regex #"^/dev/(null|zero|tty.*|ptmx|dtracehelper|std(out|err)|fd/.*)$")';

/** The sandbox of macOS. A later rule wins, and paths go in as parameters, so that none can be read as a rule. */
export const seatbelt: Backend = {
  name: "Seatbelt",
  complaint: "sandbox-exec: ",
  gaps: () => [],
  wrap({ writable, readOnly, hidden, network }, cwd, argv) {
    const paths: string[] = [];
    const rule = (verdict: string, path: string): string => `(${verdict} (subpath (param "P${paths.push(path) - 1}")))`;
    const profile = [
      `(version 1) (allow default) (deny file-write*) (allow file-write* ${DEVICES})`,
      ...writable.map((path) => rule("allow file-write*", path)),
      ...readOnly.map((path) => rule("deny file-write*", path)),
      ...hidden.map(({ path }) => rule("deny file-read-data file-write*", path)),
      ...(network ? [] : ['(deny network-outbound (remote ip)) (allow network-outbound (remote ip "localhost:*"))']),
    ];
    const parameters = paths.map((path, index) => `-DP${index}=${path}`);
    const enter = ["/bin/sh", "-c", 'cd "$0" && exec "$@"', cwd];
    return [SEATBELT_PROGRAM, "-p", profile.join("\n"), ...parameters, "--", ...enter, ...argv];
  },
};
