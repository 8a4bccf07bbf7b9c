import type { Locations } from "./discover";

export const SKILL_LOCATIONS: Locations = {
  folder: "skills",
  entry: "SKILL.md",
  foreign: [
    { path: ".agents/skills", layout: "folders" },
    { path: ".claude/skills", layout: "folders" },
    { path: ".codex/skills", layout: "folders" },
    { path: ".claude/commands", layout: "tree" },
  ],
};

export const ROLE_LOCATIONS: Locations = {
  folder: "agents",
  entry: "AGENT.md",
  foreign: [{ path: ".claude/agents", layout: "tree" }],
};
