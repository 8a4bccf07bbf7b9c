import { existsSync } from "node:fs";
import { isWithin } from "../../domain/access";
import { ROOT_CAPABILITIES, sharedDevices } from "./allowances";
import type { Backend } from "./policy";

/** To an ordinary user's sandbox these belong to nobody, and ssh refuses to start if it has to include one. */
const SSH_INCLUDES = "/etc/ssh/ssh_config.d";

/**
 * Processes keep their ids, so that one command can stop the server that another started. Those outside still cannot
 * be traced or read through /proc, since they are in another user namespace or hold more capabilities.
 */
export function bubblewrap(program: string): Backend {
  const devices = sharedDevices();
  const forUser =
    process.getuid?.() === 0
      ? ["--cap-drop", "ALL", ...Object.keys(ROOT_CAPABILITIES).flatMap((name) => ["--cap-add", `CAP_${name}`])]
      : ["--bind", "/proc", "/proc", ...(existsSync(SSH_INCLUDES) ? ["--tmpfs", SSH_INCLUDES] : [])];
  return {
    name: "bubblewrap",
    complaint: "bwrap: ",
    gaps: () => [],
    wrap: ({ writable, readOnly, hidden, network }, cwd, argv) => [
      program,
      ...[writable.includes("/") ? "--bind" : "--ro-bind", "/", "/", "--dev", "/dev"],
      ...devices.flatMap((path) => ["--dev-bind-try", path, path]),
      ...forUser,
      ...writable.flatMap((path) => (path === "/" ? [] : ["--bind-try", path, path])),
      ...readOnly.flatMap((path) =>
        writable.some((folder) => isWithin(folder, path)) ? ["--ro-bind-try", path, path] : [],
      ),
      ...hidden.flatMap(({ path, folder }) => (folder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path])),
      ...(network ? [] : ["--unshare-net"]),
      ...["--chdir", cwd, "--", ...argv],
    ],
  };
}
