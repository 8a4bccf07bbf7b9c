import { existsSync } from "node:fs";
import { type Backend, ROOT_CAPABILITIES, type Rule, rulesOf } from "./policy";
import { sharedDevices } from "./shared-devices";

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
    wrap(policy, cwd, argv) {
      const rules = rulesOf(policy);
      // A hidden folder is sealed last, since what is shown in it needs a place to be mounted.
      const seals = rules.flatMap(([path, access]) => (access === "hidden folder" ? ["--remount-ro", path] : []));
      return [
        program,
        ...[policy.writable.includes("/") ? "--bind" : "--ro-bind", "/", "/", "--dev", "/dev"],
        ...devices.flatMap((path) => ["--dev-bind-try", path, path]),
        ...forUser,
        ...rules.flatMap(mountOf),
        ...seals,
        ...(policy.network ? [] : ["--unshare-net"]),
        ...["--chdir", cwd, "--", ...argv],
      ];
    },
  };
}

function mountOf([path, access]: Rule): string[] {
  if (path === "/") return [];
  if (access === "hidden folder") return ["--tmpfs", path];
  if (access === "hidden file") return ["--ro-bind", "/dev/null", path];
  return [access === "write" ? "--bind-try" : "--ro-bind-try", path, path];
}
