import { readdirSync } from "node:fs";

/** What root keeps, to build in a folder that another user owns. None can undo a mount or look into another process. */
export const ROOT_CAPABILITIES = {
  CHOWN: 0,
  DAC_OVERRIDE: 1,
  FOWNER: 3,
  FSETID: 4,
  KILL: 5,
  SETGID: 6,
  SETUID: 7,
  NET_BIND_SERVICE: 10,
};

/** Shared memory and accelerators. Disks stay out. */
export function sharedDevices(): string[] {
  return readdirSync("/dev").flatMap((name) => (/^(shm|dri|kfd|kvm|dxg|nvidia.*)$/.test(name) ? [`/dev/${name}`] : []));
}
