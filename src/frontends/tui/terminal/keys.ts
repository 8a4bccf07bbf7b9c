import type { KeyEvent } from "@opentui/core";
import type { Key } from "../state/editor";

export function keyOf({ name, ctrl, meta, option, shift, sequence, super: command }: KeyEvent): Key {
  const alt = meta || option;
  const types = !ctrl && !alt && !command && /^\P{Cc}+$/u.test(sequence);
  const base = name === "kpenter" ? "return" : name;
  const modifiers = `${ctrl ? "ctrl+" : ""}${alt && name !== "escape" ? "meta+" : ""}${shift ? "shift+" : ""}`;
  return { name: modifiers + base, text: types ? sequence : undefined };
}
