export const PERMISSION_MODES = ["strict", "default", "allow"] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

/** The command line, checked. */
export interface Flags {
  readonly project?: string;
  readonly config?: string;
  readonly provider?: string;
  readonly model?: string;
  readonly effort?: string;
  readonly apiKey?: string;
  readonly permissionMode?: PermissionMode;
  readonly allow?: readonly string[];
  readonly deny?: readonly string[];
  readonly plan?: boolean;
  readonly noShell?: boolean;
  readonly trust?: boolean;
  readonly continue?: boolean;
  /** Empty when no id was given. */
  readonly resume?: string;
  readonly output?: "text" | "json";
  readonly maxCost?: number;
  readonly maxSteps?: number;
  readonly verify?: string;
  readonly minimal?: boolean;
  readonly noSandbox?: boolean;
  readonly local?: boolean;
  readonly version?: boolean;
  readonly help?: boolean;
}
