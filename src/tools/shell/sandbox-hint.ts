const REFUSED =
  /read-only file system|permission denied|not permitted|resource busy|no new privileges|EROFS|EACCES|EPERM|unable to create temporary object directory|gpg failed to sign/i;
/** Counts even with exit code 0, which a pipe to `tail` gives. */
const REFUSED_WRITE = /: Read-only file system$/m;
const OFFLINE = /resolve|resolution|unreachable|connect|ENOTFOUND|EAI_AGAIN/i;

/** The system does not say that it was the sandbox which refused, so this goes by the command's own words. */
export function sandboxHint(output: string, exitCode: number | undefined, network: boolean): string | undefined {
  const blocked = exitCode ? REFUSED.test(output) || (!network && OFFLINE.test(output)) : REFUSED_WRITE.test(output);
  if (!blocked) return undefined;
  const denied = `writes outside the project, temp and caches, private keys${network ? "" : " and the network"}`;
  return `[The sandbox blocks ${denied}. If that is the cause, rerun with unsandboxed=true; the user must approve.]`;
}
