import { isWithin } from "../../domain/access";
import { selfArgv } from "../self";
import { landlockVersion } from "./landlock-calls";
import { handOverRules } from "./landlock-rules";
import { type Backend, CONFINE_ARGUMENT } from "./policy";

/** Version 1 cannot move a file between folders, which every package manager does. */
const FOR_FILES = 2;
const FOR_NETWORK = 4;

/** Linux's own sandbox, which needs nothing installed. Nothing if this kernel cannot do what is asked. */
export function landlock(network: boolean): Backend | undefined {
  if (landlockVersion() < (network ? FOR_FILES : FOR_NETWORK)) return undefined;
  return {
    name: "Landlock",
    complaint: "landlock: ",
    wrap: (_, cwd, argv) => [...selfArgv(), CONFINE_ARGUMENT, cwd, ...argv],
    handOver: handOverRules,
    gaps: ({ writable, hidden, network }) => [
      "Changes to git hooks and settings are reported, not blocked.",
      "Modes, owners and times can be changed outside the writable folders.",
      ...hidden
        .filter(({ path }) => writable.some((folder) => isWithin(folder, path)))
        .map(({ path }) => `${path} is in a writable folder, so it is not hidden.`),
      ...(network ? [] : ["Only TCP is blocked, loopback included."]),
    ],
  };
}
