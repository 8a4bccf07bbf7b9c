import { readdirSync } from "node:fs";

/** Shared memory and accelerators. Disks stay out. */
export function sharedDevices(): string[] {
  return readdirSync("/dev").flatMap((name) => (/^(shm|dri|kfd|kvm|dxg|nvidia.*)$/.test(name) ? [`/dev/${name}`] : []));
}
