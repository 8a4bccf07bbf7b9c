import { type Backend, rulesOf } from "./policy";

export const SEATBELT_PROGRAM = "/usr/bin/sandbox-exec";

const DEVICES = '(regex #"^/dev/(null|zero|tty.*|ptmx|dtracehelper|std(out|err)|fd/.*)$")';

/** The sandbox of macOS. A later rule wins, and paths go in as parameters, so that none can be read as a rule. */
export const seatbelt: Backend = {
  name: "Seatbelt",
  complaint: "sandbox-exec: ",
  gaps: () => [],
  wrap(policy, cwd, argv) {
    const rules = rulesOf(policy);
    const profile = [
      `(version 1) (allow default) (deny file-write*) (allow file-write* ${DEVICES})`,
      ...rules.map(([, access], index) => {
        const where = `(subpath (param "P${index}"))`;
        const [read, write] = [access === "read" || access === "write", access === "write"].map((is) =>
          is ? "allow" : "deny",
        );
        return `(${read} file-read-data ${where}) (${write} file-write* ${where})`;
      }),
      ...(policy.network
        ? []
        : ['(deny network-outbound (remote ip)) (allow network-outbound (remote ip "localhost:*"))']),
    ];
    const parameters = rules.map(([path], index) => `-DP${index}=${path}`);
    const enter = ["/bin/sh", "-c", 'cd "$0" && exec "$@"', cwd];
    return [SEATBELT_PROGRAM, "-p", profile.join("\n"), ...parameters, "--", ...enter, ...argv];
  },
};
