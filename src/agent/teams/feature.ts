import { Effect } from "effect";
import { Lifecycle } from "../../services/lifecycle/lifecycle";
import { Session } from "../../services/session/session";
import { ToolRegistry } from "../../services/tool-registry/tool-registry";
import { LEAD, MEMBER_TOOLS } from "./team";
import { Teams } from "./teams";

const loadMembers = Effect.promise(() => import("./members"));

const LEAD_TOOLS = [...MEMBER_TOOLS, "team_member", "team_task", "team_integrate"];

/** The team's tools and mail, for the lead and for members. Nothing of it shows until a team is active. */
export const teamwork = Effect.gen(function* () {
  const session = yield* Session;
  const teams = yield* Teams;
  const me = session.child ? session.child.agent.member : LEAD;
  if (me === undefined) return;

  yield* (yield* ToolRegistry).add({
    names: () => (teams.led() ? (me === LEAD ? LEAD_TOOLS : MEMBER_TOOLS) : []),
    load: Effect.promise(async () => {
      const { TEAM_TOOLS } = await import("./team-tools");
      return TEAM_TOOLS.filter(({ name }) => teams.led() && (me === LEAD || MEMBER_TOOLS.includes(name)));
    }),
  });

  yield* (yield* Lifecycle).join({
    turnStart: () =>
      me === LEAD && teams.led() ? Effect.flatMap(loadMembers, ({ dispatch }) => dispatch) : Effect.void,
    beforeRequest: Effect.fnUntraced(function* () {
      const led = teams.led();
      if (me === LEAD && (led || session.transcript().standing.has("team"))) {
        yield* session.state("team", led ? `You lead the team ${led.read().name}.` : "No team is active.");
      }
      const mine = led?.read().mail.filter(({ to }) => to === me) ?? [];
      if (mine.length === 0) return;
      // Recorded before it is removed, so that a crash can repeat mail but not lose it.
      const text = mine.map(({ from, body }) => `Mail from ${from}: ${body}`).join("\n\n");
      yield* session.append({ type: "note", kind: "mail", text });
      led?.change((team) => ({ ...team, mail: withoutFirst(team.mail, me, mine.length) }));
    }),
  });
});

function withoutFirst<M extends { readonly to: string }>(mail: readonly M[], to: string, count: number): M[] {
  let seen = 0;
  return mail.filter((item) => item.to !== to || ++seen > count);
}
