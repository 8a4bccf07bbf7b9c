import { existsSync } from "node:fs";
import { join } from "node:path";
import { Context as Services, Effect } from "effect";
import type { TaskEntry } from "../../domain/entries/tasks";
import type { Draft, Entry } from "../../domain/entry";
import type { ModelChoice } from "../../domain/model";
import { finalAnswer, lackedApproval } from "../../domain/outcome";
import { oneLine } from "../../domain/plain-text";
import { liveEntries } from "../../domain/transcript";
import { Config } from "../../services/config/config";
import { Lifecycle } from "../../services/lifecycle/lifecycle";
import { Permission } from "../../services/permission/permission";
import { Provider } from "../../services/provider/provider";
import { folderOf } from "../../services/session/locate";
import { Session, type SessionLog } from "../../services/session/session";
import { Outputs } from "../../services/tool-registry/outputs";
import { runTurn, stopOf } from "../loop";
import { limitsNote, refusal } from "./boundaries";
import type { Job, Outcome } from "./job";
import { Spawner } from "./spawner";
import { resultNote, stateOf } from "./task-log";
import type { LiveTask } from "./tasks";

export type RunServices = Session | Config | Permission | Provider | Outputs | Spawner;

const uniqueName = (id: string, parent: SessionLog): string => `${parent.id}-${id}`;

export function describeJob(id: string, job: Job, parent: SessionLog): Draft<TaskEntry> {
  const name = uniqueName(id, parent);
  return {
    type: "task",
    agent: { id, kind: job.kind, role: job.role, member: job.member?.name },
    label: oneLine(`${job.member?.name ?? job.role ?? job.kind}: ${job.task}`, 60),
    log: job.member?.log ?? join(folderOf(parent.path), `${name}.jsonl`),
    worktree: job.workplace?.(name).root,
    background: job.background === true,
  };
}

/** Runs the one loop with a sub-agent's layers. However that ends, the parent's log gets a report. */
export const runJob = Effect.fnUntraced(function* (
  job: Job,
  task: LiveTask,
): Effect.fn.Return<void, never, RunServices> {
  const parent = yield* Session;
  const { settings } = yield* Config;
  const { agent, log } = task.entry;
  const workplace = job.workplace?.(uniqueName(agent.id, parent));
  const inherited = job.kind === "fork" ? lastRequestOf(parent) : undefined;
  let entered = false;
  let ownEntries = (): readonly Entry[] => [];

  const work = Effect.gen(function* () {
    const about =
      workplace &&
      (yield* Effect.uninterruptible(
        Effect.tap(
          workplace.enter,
          Effect.sync(() => (entered = true)),
        ),
      ));
    const services = yield* (yield* Spawner).open(
      { path: log, resumed: existsSync(log), child: { agent, parent, inherited } },
      {
        choice: yield* modelFor(job),
        root: workplace?.root,
        parent: yield* Permission,
        mode: job.mode,
        prompts: job.kind === "skill",
      },
    );
    const session = Services.get(services, Session);
    const permission = Services.get(services, Permission);
    const start = session.entries().length;
    ownEntries = () => session.entries().slice(start);

    const denied = settings.subagents.denied_tools;
    permission.restrict("role", (tool) => refusal(tool, job, task.entry.background, denied));
    if (job.planning) permission.setPlanning(true);
    yield* Services.get(services, Lifecycle).join({
      beforeRequest: () => session.state("role", limitsNote(job, task.entry.background, denied)),
    });
    const text = about ? `${job.task}\n\n${about}` : job.task;
    const limits = { steps: job.maxSteps, cost: settings.agent.max_cost };
    return yield* Effect.provideContext(runTurn({ type: "user", text }, limits), services);
  });

  const { reason, message } = stopOf(yield* Effect.exit(Effect.interruptible(Effect.scoped(work))));
  const entries = ownEntries();
  const refused = [...new Set(entries.filter(lackedApproval).map(({ tool, summary }) => `${tool}(${summary})`))];
  const outcome: Outcome = { reason, answer: finalAnswer(entries), refused };
  const left = workplace && entered ? workplace.leave(outcome) : Effect.succeed("");
  const place = yield* Effect.catch(left, (error) =>
    Effect.succeed(`Its work is in ${workplace?.root}. ${error.message}`),
  );
  const report = [
    (yield* Outputs).bound(outcome.answer),
    reason === "interrupted" ? "It was stopped before it finished." : message,
    refused.length > 0 &&
      `Refused for want of approval, which you can ask for by making the call: ${refused.join(", ")}`,
    place,
  ];

  const steps = entries.filter(({ type }) => type === "assistant").length;
  task.entry = { ...task.entry, end: { reason, steps, report: report.filter(Boolean).join("\n\n") } };
  yield* parent.append(task.entry);
  if (!task.entry.background) return;
  parent.post(resultNote(task.entry));
  const state = stateOf(task.entry);
  const text = `Task ${agent.id} ${state} (${task.entry.label}). See /tasks ${agent.id}`;
  parent.signal({ type: "notice", level: state === "completed" ? "info" : "warning", text });
  if (job.afterwards) yield* job.afterwards(outcome);
}, Effect.uninterruptible);

/** The entries that made the parent's latest request: all that came before the reply to it. */
function lastRequestOf(parent: SessionLog): Entry[] {
  const entries = liveEntries(parent.entries());
  return entries.slice(
    0,
    entries.findLastIndex(({ type }) => type === "assistant"),
  );
}

/** A provider's name or a tier. A tier that is not set up falls to the parent's model. */
const modelFor = Effect.fnUntraced(function* ({ model: wanted }: Job) {
  const config = yield* Config;
  const { provider, model, effort } = (yield* Provider).model();
  const parents: ModelChoice = { provider, model, effort };
  if (!wanted) return parents;
  if (!/^(haiku|sonnet|opus)$/.test(wanted)) return { provider: wanted };
  const mapped = config.settings.agent_models[wanted as "haiku" | "sonnet" | "opus"];
  if (mapped) return { provider: mapped };
  const tier: ModelChoice = { provider, model: wanted };
  return (yield* Effect.isSuccess(config.endpoint(tier))) ? tier : parents;
});
