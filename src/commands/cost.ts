import { Effect } from "effect";
import { addToBill, type Bill, cacheShare, EMPTY_BILL, formatCost, formatDollars, inputTokens } from "../domain/bill";
import type { Display } from "../domain/display";
import type { UsageEntry } from "../domain/entries/requests";
import { UserError } from "../domain/errors";
import type { Model } from "../domain/model";
import { formatTokens } from "../domain/tokens";
import { localDate } from "../domain/local-date";
import {
  billsBy,
  billsByCause,
  billsByTurn,
  cacheMisses,
  dearestResults,
  type Line,
} from "../services/context/spending";
import { Project } from "../services/project/project";
import { describeModel } from "../services/provider/model-data";
import { Provider } from "../services/provider/provider";
import { entriesOfTypes } from "../services/session/browse";
import { listSessions, ofProbes } from "../services/session/locate";
import { Session, type SessionLog } from "../services/session/session";
import { type CommandResult, defineCommand, says } from "./command";

const MOST_ROWS = 20;
const DEAREST = 5;

export const cost = defineCommand({
  name: "cost",
  usage: "[project]",
  summary: "Show where the tokens and the money went",
  details: "With project, or in a session that has made no request, it sums this project's sessions by day and model.",
  run: Effect.fnUntraced(function* (args) {
    if (!/^(project|)$/i.test(args)) return yield* new UserError({ message: "/cost takes project, or nothing." });
    const session = yield* Session;
    if (args || session.bill().requests === 0) return projectCost(yield* Project);
    return sessionCost(session, (yield* Provider).model());
  }),
});

function sessionCost(session: SessionLog, model: Model): CommandResult {
  const entries = session.entries();
  const total = session.bill();
  // Of an earlier model, only the data file's facts are at hand.
  const modelOf = ({ provider, model: id }: UsageEntry): Model =>
    id === model.model
      ? model
      : describeModel({ provider, model: id, protocol: model.protocol, baseUrl: "", apiKey: "" });
  const causes = billsByCause(entries);
  const turns = billsByTurn(entries);
  const dearest = dearestResults(entries, modelOf, DEAREST);
  const caches = total.usage.cacheRead + total.usage.cacheWrite + total.usage.cacheWriteHour > 0;
  const misses = caches ? cacheMisses(entries, modelOf) : [];

  const resultRows = dearest.map((it) => [
    it.call,
    formatTokens(it.tokens),
    String(it.requests),
    it.cost === undefined ? "unknown" : `~${formatDollars(it.cost)}`,
  ]);
  const missRows = misses.map(({ request, tokens, reason }) => [`request ${request}`, formatTokens(tokens), reason]);
  const blocks: Display[] = [
    ...billTable("Cause", causes.length > 1 ? [...causes, { label: "total", bill: total }] : causes),
    ...billTable("Turn", turns),
    ...table(["Dearest results", "Tokens", "Sent", "Cost"], resultRows),
    ...table(["Cache miss", "Tokens", "Reason"], missRows),
    ...(misses.length > 0 ? [] : [dim(caches ? "No cache miss." : "The provider has reported no cached tokens.")]),
    ...caveats(total),
  ];
  return {
    panel: { title: `Cost of this session: ${formatCost(total)}`, blocks },
    data: { total, causes, turns, dearest, misses },
  };
}

function projectCost(project: Project["Service"]): CommandResult {
  const requests: UsageEntry[] = [];
  for (const { path } of [project, ofProbes(project)].flatMap(listSessions)) {
    // What is older than its header, a fork has inherited.
    let began = 0;
    for (const entry of entriesOfTypes(path, ["session", "usage"])) {
      if (entry.type === "session") began = entry.time;
      else if (entry.time >= began) requests.push(entry);
    }
  }
  const total = requests.reduce(addToBill, EMPTY_BILL);
  const days = billsBy(requests, ({ time, model }) => `${localDate(time)} ${model}`);
  days.sort((a, b) => a.label.localeCompare(b.label));
  const data = { total, days };
  if (requests.length === 0) return { ...says("This project has made no request yet."), data };
  const blocks = [...billTable("Day and model", [...days, { label: "total", bill: total }]), ...caveats(total)];
  return { panel: { title: `Cost of this project: ${formatCost(total)}`, blocks }, data };
}

function billTable(title: string, lines: readonly Line[]): Display[] {
  const rows = lines.map(({ label, bill }) => [
    label,
    String(bill.requests),
    formatTokens(inputTokens(bill.usage)),
    `${Math.round(cacheShare(bill.usage) * 100)}%`,
    formatTokens(bill.usage.output),
    formatCost(bill),
  ]);
  return table([title, "Requests", "In", "Cached", "Out", "Cost"], rows);
}

function table(columns: readonly string[], rows: readonly (readonly string[])[]): Display[] {
  if (rows.length === 0) return [];
  const earlier = rows.length > MOST_ROWS ? [dim(`${rows.length - MOST_ROWS} earlier rows are in --output json.`)] : [];
  return [{ kind: "table", columns, rows: rows.slice(-MOST_ROWS) }, ...earlier];
}

function caveats({ estimated, unpriced }: Bill): Display[] {
  return [
    ...(estimated ? [dim("Some requests ended with no usage reported, and are estimated.")] : []),
    ...(unpriced > 0 ? [dim("A model's price is unknown. Give its provider prices in the configuration.")] : []),
  ];
}

const dim = (text: string): Display => ({ kind: "text", tone: "dim", text });
