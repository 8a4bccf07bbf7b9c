import { namesIn } from "../quiet-reads";

/** Shared memory and accelerators. Disks stay out. */
export function sharedDevices(): string[] {
  return namesIn("/dev").flatMap((name) => (/^(shm|dri|kfd|kvm|dxg|nvidia.*)$/.test(name) ? [`/dev/${name}`] : []));
}
