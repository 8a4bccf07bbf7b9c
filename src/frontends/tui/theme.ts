import type { Settings } from "../../services/config/settings";

type ThemeName = Settings["ui"]["theme"];

/** Body text has no colour here: it takes the terminal's own. `ink` is for text on one of our backgrounds. */
const DARK = {
  ink: "#dde2ea",
  dim: "#8891a0",
  faint: "#505866",
  accent: "#62b6f7",
  good: "#7fce8c",
  warning: "#e8bd6d",
  error: "#f2828a",
  keyword: "#c49bf0",
  string: "#a2d38b",
  number: "#eba873",
  name: "#82b8f8",
  type: "#6fd0cd",
  addedRow: "#1b3527",
  removedRow: "#402228",
  userRow: "#272c36",
};

export type Color = keyof typeof DARK;
export type Palette = Readonly<Record<Color, string>>;

const PALETTES: Readonly<Record<ThemeName, Palette>> = {
  dark: DARK,
  light: {
    ink: "#22272e",
    dim: "#636c78",
    faint: "#b9c0ca",
    accent: "#0b67c7",
    good: "#1a7735",
    warning: "#8f5d00",
    error: "#c4252f",
    keyword: "#7f3fc8",
    string: "#2a7020",
    number: "#a84b00",
    name: "#1c5cc0",
    type: "#08747a",
    addedRow: "#e0f6e4",
    removedRow: "#fde8e8",
    userRow: "#eef1f5",
  },
  "high-contrast": {
    ink: "#ffffff",
    dim: "#d8d8d8",
    faint: "#b0b0b0",
    accent: "#00ffff",
    good: "#55ff55",
    warning: "#ffff00",
    error: "#ff9090",
    keyword: "#ffa0ff",
    string: "#90ff90",
    number: "#ffd070",
    name: "#a0d0ff",
    type: "#70ffff",
    addedRow: "#003000",
    removedRow: "#480000",
    userRow: "#202020",
  },
};

const UNICODE = {
  prompt: "❯",
  reply: "●",
  bullet: "•",
  running: "⟳",
  done: "✓",
  failed: "✗",
  waiting: "◆",
  branch: "↳",
  closed: "▸",
  opened: "▾",
  open: "○",
  active: "◐",
  rule: "─",
  bar: "│",
  dot: "·",
  times: "×",
  more: "…",
  arrows: "↑↓",
  /** A blank that no terminal trims from the end of a row. */
  rowEnd: "\u00a0",
  /** The cells of a grid, which differ without colour too. The first is for free room. */
  cells: "·■▲●◆▼◼□△○◇",
  spinner: "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏",
  /** Two pixels, one above the other: neither, upper, lower, both. */
  pixels: " ▀▄█",
};

export type Glyphs = Readonly<typeof UNICODE>;

const ASCII: Glyphs = {
  prompt: ">",
  reply: "*",
  bullet: "-",
  running: "~",
  done: "+",
  failed: "x",
  waiting: "?",
  branch: ">",
  closed: "+",
  opened: "-",
  open: "o",
  active: ">",
  rule: "-",
  bar: "|",
  dot: "|",
  times: "x",
  more: "...",
  arrows: "Up/Down",
  rowEnd: "",
  cells: ".#@%*+=&ox$",
  spinner: "|/-\\",
  pixels: "",
};

export interface Appearance {
  /** Absent when colour is off. */
  readonly palette: Palette | undefined;
  readonly glyphs: Glyphs;
  readonly motion: boolean;
}

type Environment = Readonly<Record<string, string | undefined>>;

export function appearanceOf(env: Environment, configured: ThemeName = "dark"): Appearance {
  const isOn = (name: string): boolean => !/^(0|false|no|off|)$/i.test(env[name] ?? "");
  const named = Object.entries(PALETTES).find(([name]) => name === env.BETTERCODE_THEME?.toLowerCase());
  return {
    palette: env.NO_COLOR ? undefined : (named?.[1] ?? PALETTES[configured]),
    glyphs: isOn("BETTERCODE_ASCII") ? ASCII : UNICODE,
    motion: !isOn("BETTERCODE_REDUCE_MOTION") && !isOn("CI"),
  };
}
