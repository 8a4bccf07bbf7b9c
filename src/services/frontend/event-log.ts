import { appendFileSync, renameSync, statSync } from "node:fs";
import { Effect, Layer } from "effect";
import { UserError } from "../../domain/errors";
import type { AgentEvent } from "../../domain/event";
import { Project } from "../project/project";
import { Events } from "./events";

const LEVELS = ["off", "error", "warn", "info", "debug"] as const;
type Level = (typeof LEVELS)[number];

const MAX_BYTES = 10 * 1024 * 1024;

/** Passes events on to the front end, and copies those of `BETTERCODE_LOG`'s level to `.bettercode/logs/`. */
export function loggedEvents(frontend: Events["Service"]): Layer.Layer<Events, UserError, Project> {
  return Layer.effect(
    Events,
    Effect.gen(function* () {
      const project = yield* Project;
      const wanted = LEVELS.findIndex((level) => level === (process.env.BETTERCODE_LOG?.toLowerCase() || "error"));
      if (wanted < 0) return yield* new UserError({ message: `BETTERCODE_LOG must be one of ${LEVELS.join(", ")}.` });
      return {
        emit(event) {
          frontend.emit(event);
          const level = levelOf(event);
          if (level && LEVELS.indexOf(level) <= wanted) write(project, { at: new Date(), level, ...event });
        },
      };
    }),
  );
}

/** Only our own faults are errors, so that by default a sound run leaves nothing in the project. */
function levelOf(event: AgentEvent): Level | undefined {
  switch (event.type) {
    case "text_delta":
    case "reasoning_delta":
    case "tool_progress":
      return undefined;
    case "turn_end":
      return event.reason === "internal_error" ? "error" : event.message ? "warn" : "info";
    case "tool_result":
      return event.error?.code === "INTERNAL_ERROR" ? "error" : "debug";
    case "retry":
      return "warn";
    case "notice":
      return event.level === "info" ? "info" : "warn";
    case "usage":
    case "tool_start":
      return "info";
    default:
      return "debug";
  }
}

function write(project: Project["Service"], line: object): void {
  try {
    const path = project.statePath("logs", "bettercode.jsonl");
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.old`);
    appendFileSync(path, `${JSON.stringify(line)}\n`, { mode: 0o600 });
  } catch {
    // The session log has the entry, and a project that cannot be written must not stop the work.
  }
}
