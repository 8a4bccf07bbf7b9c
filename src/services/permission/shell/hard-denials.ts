import { dirname, join } from "node:path";
import { isWithin } from "../../../domain/access";
import { unescapeGlob } from "../../../domain/rule-glob";
import { realPath } from "../../../host/paths";
import { changesOf } from "./changes";
import { locate, type Word } from "./words";

export const WIPES_DISK = "it would wipe a disk";
const SHUTS_DOWN = "it would shut the machine down";
const WIPES_FOLDER = "it would wipe the root, a system folder or the home folder";

const SYSTEM_FOLDER = /^(\/private)?\/(bin|boot|dev|etc|home|lib|lib64|opt|root|sbin|usr|var|System|Users|Library)$/;

export function isDisk(path: string): boolean {
  return /^\/dev\/([shv]d[a-z]|xvd[a-z]|nvme\d|mmcblk\d|r?disk|md\d|dm-\d|mapper\/)/.test(path);
}

/** Why a command must never run in this folder, or nothing. */
export function dangerOf(
  program: string,
  words: readonly Word[],
  folder: string | undefined,
  home: string,
): string | undefined {
  // `folder/*` is as bad as the folder.
  const args = words.flatMap(
    ({ globs, source }) => globs?.map((glob) => unescapeGlob(glob.replace(/(^|\/)\*+\/?$/, "$1."))) ?? [source],
  );
  if (args.length === 1 && /^--(help|version)$/.test(args[0]!)) return undefined;
  if (/^(shutdown|reboot|poweroff|halt)$/.test(program)) return SHUTS_DOWN;
  if (program === "systemctl" && args.some((arg) => /^(poweroff|reboot|halt|kexec)$/.test(arg))) return SHUTS_DOWN;
  if (/^(tel)?init$/.test(program) && /^[06]$/.test(args[0] ?? "")) return SHUTS_DOWN;
  if (/^(mkfs|newfs|mke2fs$|mkswap$|wipefs$|blkdiscard$)/.test(program)) {
    // An image file is no disk.
    const isDevice = (arg: string): boolean =>
      /^\/dev|\/r?disk\d+(s\d+)?$/.test(realPath(locate(arg, folder) ?? "/dev"));
    return words.length === 0 || words.some(({ globs }) => !globs) || args.some(isDevice) ? WIPES_DISK : undefined;
  }
  if (program === "diskutil" && /^(erase|zero|random|secureErase|partition|reformat)/i.test(args[0] ?? "")) {
    return WIPES_DISK;
  }
  if (/^s[fg]disk$/.test(program) && args.some((arg) => /^(-[Zzo]|--(zap|delete|clear))/.test(arg))) return WIPES_DISK;

  const targets = changesOf(program, args, () => false).flatMap(({ kind, path }) =>
    kind === "write" ? (locate(path, folder) ?? []) : [],
  );
  if (targets.some(isDisk)) return WIPES_DISK;
  const deletes = program === "find" || program === "rm";
  const vital = (path: string): boolean =>
    dirname(path) === path || isWithin(path, home) || SYSTEM_FOLDER.test(path) || realPath(join(path, ".")) === home;
  return deletes && targets.some(vital) ? WIPES_FOLDER : undefined;
}

/** PowerShell is not parsed, so this goes by the text. */
export function powershellDangerOf(command: string): string | undefined {
  if (/(^|[;|&{(\n])\s*(Format-Volume|Clear-Disk|diskpart|format(\.com)?\s+[a-z]:)/i.test(command)) return WIPES_DISK;
  if (/(^|[;|&{(\n])\s*(Stop-Computer|Restart-Computer|shutdown)\b/i.test(command)) return SHUTS_DOWN;
  const wipes =
    /\b(Remove-Item|ri|rm|rd|rmdir|del)\b[^;|\n]*\s["']?([a-z]:|~|\$HOME|\$env:USERPROFILE|[\\/])[\\/]?\*?["']?(\s|;|$)/i;
  return wipes.test(command) ? WIPES_FOLDER : undefined;
}
