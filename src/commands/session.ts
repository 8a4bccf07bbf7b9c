import { Effect } from "effect";
import { MainAgent } from "../agent/main-agent";
import { UserError } from "../domain/errors";
import { Prompter } from "../services/frontend/prompter";
import { Project } from "../services/project/project";
import { formatAge, type ListedSession, recentSessions, searchSessions } from "../services/session/browse";
import { findSession, listSessions } from "../services/session/locate";
import { Session } from "../services/session/session";
import { deleteSession, forkSession } from "../services/session/stored";
import { type CommandResult, defineCommand, says } from "./command";

const MOST_LISTED = 30;
const USAGE = "[ID | search TEXT | fork [ID] | delete [ID]]";

type Row = ListedSession & { readonly match?: string };

export const session = defineCommand({
  name: "session",
  aliases: ["resume", "r", "s", "sessions"],
  usage: USAGE,
  summary: "List, search, resume, fork or delete sessions",
  details: "The start of an id is enough. A fork is a copy that goes on by itself.",
  needsIdle: true,
  run: Effect.fnUntraced(function* (args) {
    const project = yield* Project;
    const [, verb = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
    switch (verb.toLowerCase()) {
      case "":
        return yield* offer("Sessions", recentSessions(project, MOST_LISTED), "This project has no sessions yet.");
      case "search":
        if (!rest) return yield* new UserError({ message: "/session search needs the text to look for." });
        return yield* offer(
          `Sessions with "${rest}"`,
          searchSessions(project, rest, MOST_LISTED),
          `No session holds "${rest}".`,
        );
      case "fork":
        return yield* fork(rest);
      case "delete":
        return yield* remove(rest);
      default:
        return yield* resume((yield* locate(args)).id);
    }
  }),
});

const locate = Effect.fnUntraced(function* (start: string) {
  const project = yield* Project;
  const path = findSession(project, start);
  if (path) return { id: start, path };
  const [only, ...others] = listSessions(project).filter(({ id }) => id.startsWith(start.toLowerCase()));
  if (only && others.length === 0) return only;
  const problem = only ? `${others.length + 1} sessions start with ${start}` : `There is no session ${start}`;
  return yield* new UserError({ message: `${problem}. /session lists them, and /session search TEXT looks inside.` });
});

const pick = Effect.fnUntraced(function* (title: string, rows: readonly Row[]) {
  const open = (yield* Session).id;
  const options = rows.map(({ id, title, modified, match }) => ({
    value: id,
    label: title,
    detail: [id === open ? "open now" : formatAge(modified, Date.now()), match ?? id].join(", "),
  }));
  return yield* (yield* Prompter).choose({ title, options });
});

const offer = Effect.fnUntraced(function* (title: string, sessions: readonly Row[], none: string) {
  const data = { sessions };
  if (sessions.length === 0) return { ...says(none), data };
  if ((yield* Prompter).present) {
    const id = yield* pick(title, sessions);
    return id ? yield* resume(id) : { data };
  }
  const rows = sessions.map((it) => [
    it.id,
    formatAge(it.modified, Date.now()),
    it.title,
    ...(it.match ? [it.match] : []),
  ]);
  const columns = ["Id", "Used", "Title", ...(sessions[0]?.match ? ["Match"] : [])];
  const result: CommandResult = { panel: { title, blocks: [{ kind: "table", columns, rows }] }, data };
  return result;
});

const resume = (id: string, said = `Resumed ${id}.`): Effect.Effect<CommandResult, UserError, MainAgent> =>
  MainAgent.use((agent) => Effect.as(agent.open(id), { ...says(said), data: { id } }));

const fork = Effect.fnUntraced(function* (start: string) {
  const project = yield* Project;
  const open = (yield* Session).id;
  if (!start && !findSession(project, open))
    return yield* new UserError({ message: "This session is empty. Give the id of another." });
  const source = yield* locate(start || open);
  const id = yield* forkSession(project, source.path);
  return yield* resume(id, `Forked ${source.id} as ${id}.`);
});

const remove = Effect.fnUntraced(function* (start: string) {
  const project = yield* Project;
  const prompter = yield* Prompter;
  const open = (yield* Session).id;
  const others = start ? [] : recentSessions(project, MOST_LISTED).filter(({ id }) => id !== open);
  if (!start && !(prompter.present && others.length > 0))
    return yield* new UserError({ message: "/session delete needs an id. /session lists them." });
  const chosen = start || (yield* pick("Delete which session?", others));
  if (!chosen) return {};
  const { id, path } = yield* locate(chosen);
  if (id === open) return yield* new UserError({ message: `${id} is the open session. Leave it with /clear first.` });
  // Only a whole id, typed out, is sure enough without asking.
  if (id !== start) {
    const options = [
      { value: "keep", label: "Keep it" },
      { value: "delete", label: "Delete it for good" },
    ];
    if (!prompter.present) return yield* new UserError({ message: `To delete ${id}, give its whole id.` });
    if ((yield* prompter.choose({ title: `Delete session ${id}?`, options })) !== "delete") return says(`Kept ${id}.`);
  }
  yield* deleteSession(project, id, path);
  return { ...says(`Deleted ${id}.`), data: { id } };
});
