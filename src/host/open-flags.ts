/** Linux's flags that `node:fs` does not name. They are the same on x64 and arm64. */
export const O_CLOEXEC = 0o2000000;
export const O_PATH = 0o10000000;
