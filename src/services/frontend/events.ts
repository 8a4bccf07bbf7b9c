import { Context, type Effect } from "effect";
import type { AgentEvent } from "../../domain/event";

/** The one way out to a front end, which supplies it. `emit` must not block or throw. */
export class Events extends Context.Service<Events, { emit(event: AgentEvent): void }>()(
  "bettercode/services/frontend/Events",
) {}

export function notify(level: "info" | "warning" | "error", text: string): Effect.Effect<void, never, Events> {
  return Events.useSync((events) => events.emit({ type: "notice", level, text }));
}
