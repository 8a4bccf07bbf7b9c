import type { App } from "../../app";
import type { Panel } from "../../domain/display";
import { oneLine } from "../../domain/plain-text";
import { formatAge, recentSessions } from "../../services/session/browse";

const RECENT = 3;
const TITLE_LENGTH = 60;

/** The project's latest sessions, on offer to somebody who has started a new one. */
export function recentPanel(app: App): Panel | undefined {
  const recent = recentSessions(app.project, RECENT);
  if (recent.length === 0) return undefined;
  const fields = recent.map(
    ({ title, modified }) => [formatAge(modified, Date.now()), oneLine(title, TITLE_LENGTH)] as const,
  );
  return { title: "Recent sessions (/session resumes one)", blocks: [{ kind: "fields", fields }] };
}
