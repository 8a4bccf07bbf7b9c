import { Context, Effect, Layer, Semaphore } from "effect";
import { UserError } from "../../domain/errors";
import type { Flags } from "../../domain/flags";
import { oneLine, spelledOut } from "../../domain/plain-text";
import { Events } from "../frontend/events";
import { Prompter } from "../frontend/prompter";
import { Project } from "../project/project";
import { namedSettingsPath } from "./load-settings";
import { includeName, type Power, powersOf } from "./trust-inventory";
import { changedSince, describePowers, readTrust, recordOf, saveTrust, type TrustRecord } from "./trust-record";

/** Whether the project's own files may run code, name endpoints, read variables or widen permissions. */
export class Trust extends Context.Service<
  Trust,
  {
    /** Settled at start-up, with one notice that names all that is ignored. `request` and `confirm` can change it. */
    trusted(): boolean;
    /** For just before project code runs: looks at the files again, and asks if they have changed. */
    readonly confirm: Effect.Effect<boolean>;
    /** For a need that no settings file shows, such as a language server. Asks at most once in a run. */
    request(need: string): Effect.Effect<boolean>;
    /** Whether the project's instructions may include this file from outside it. */
    mayInclude(real: string): boolean;
    /** Wraps our own change to a file that trust covers, so that trust does not lapse. */
    ownChange<A, E, R>(change: Effect.Effect<A, E, R>): Effect.Effect<A, E, R>;
  }
>()("bettercode/services/config/Trust") {
  static layer(flags: Flags): Layer.Layer<Trust, UserError, Project | Events | Prompter> {
    return Layer.effect(Trust, make(flags));
  }
}

const NEXT_STEP = "Look at it with `bettercode trust show`, then run `bettercode trust`, or give --trust for one run.";

const make = Effect.fnUntraced(function* (
  flags: Flags,
): Effect.fn.Return<Trust["Service"], UserError, Project | Events | Prompter> {
  const project = yield* Project;
  const events = yield* Events;
  const prompter = yield* Prompter;
  const warn = (text: string): Effect.Effect<void> =>
    Effect.sync(() => events.emit({ type: "notice", level: "warning", text }));
  const scan = powersOf(project, namedSettingsPath(flags));
  const covers = (record: TrustRecord | undefined, powers: readonly Power[]): boolean =>
    record !== undefined && changedSince(record, powers).length === 0;
  const lapse = (record: TrustRecord, powers: readonly Power[]): string =>
    `Trust in this project has lapsed. New or changed: ${changedSince(record, powers).join(", ")}.`;

  /** What holds in this run. */
  let inForce: TrustRecord | undefined;
  let declined = false;
  const oneQuestion = Semaphore.makeUnsafe(1).withPermit;

  const ask = Effect.fnUntraced(function* (reason: string, powers: readonly Power[]) {
    const answer = yield* prompter.choose({
      title: `Trust ${project.root}?`,
      blocks: [{ kind: "text", tone: "warning", text: spelledOut(reason) }, ...describePowers(powers)],
      options: [
        { value: "no", label: "No", detail: "what needs trust stays off" },
        { value: "always", label: "Trust this project", detail: "asked again if its settings change" },
        { value: "once", label: "Trust it for this run" },
      ],
    });
    declined = answer !== "always" && answer !== "once";
    if (declined) return false;
    inForce = recordOf(project, powers, true);
    if (answer === "always") yield* Effect.catch(saveTrust(project, inForce), ({ message }) => warn(message));
    return true;
  });

  const ownChange = Effect.fnUntraced(function* <A, E, R>(change: Effect.Effect<A, E, R>) {
    const look = Effect.orElseSucceed(Effect.all([scan, readTrust(project)]), () => undefined);
    const before = yield* look;
    const result = yield* change;
    const after = yield* look;
    if (!before || !after) return result;
    const [[earlier, stored], [powers]] = [before, after];
    // Only what was trusted before our change is trusted after it.
    if (earlier.length === 0 || covers(inForce, earlier))
      inForce = recordOf(project, powers, inForce?.granted ?? false);
    if (powers.length > 0 && (earlier.length === 0 || covers(stored, earlier))) {
      const record = recordOf(project, powers, stored?.granted ?? false);
      yield* Effect.catch(saveTrust(project, record), ({ message }) => warn(message));
    }
    return result;
  });

  if (flags.trust) {
    const yes = Effect.succeed(true);
    return { trusted: () => true, confirm: yes, request: () => yes, mayInclude: () => true, ownChange };
  }

  const atStart = yield* scan;
  const stored = yield* readTrust(project);
  if (covers(stored, atStart)) inForce = stored;
  else if (atStart.length > 0) {
    const lapsed = stored?.granted ? lapse(stored, atStart) : undefined;
    if (lapsed && !prompter.present) return yield* new UserError({ message: `${lapsed} ${NEXT_STEP}` });
    const names = atStart.slice(0, 12).map(({ name, what }) => `${name} (${oneLine(what, 100)})`);
    if (atStart.length > names.length) names.push(`${atStart.length - names.length} more`);
    const reason = lapsed ?? `These can run code, reach other hosts or widen permissions: ${names.join(", ")}.`;
    if (!(yield* ask(reason, atStart)))
      yield* warn(`This project is not trusted. Ignored: ${names.join(", ")}. ${NEXT_STEP}`);
  }

  /** What held until it lapsed in this run. Putting the files back, or `bettercode trust`, brings it back. */
  let lost: TrustRecord | undefined;
  const confirm = Effect.gen(function* () {
    const held = inForce ?? lost;
    if (!held) return false;
    const powers = yield* scan;
    const record = covers(held, powers) ? held : yield* readTrust(project);
    const isNews = inForce !== undefined;
    [lost, inForce] = [held, covers(record, powers) ? record : undefined];
    if (inForce || !isNews) return inForce !== undefined;
    if (yield* ask(lapse(held, powers), powers)) return true;
    yield* warn(`${lapse(held, powers)} ${NEXT_STEP}`);
    return false;
  });
  const request = Effect.fnUntraced(function* (need: string) {
    if (inForce?.granted || declined) return inForce?.granted ?? false;
    if (yield* ask(`${need} can run this project's code.`, yield* scan)) return true;
    if (!prompter.present)
      yield* warn(`${need} is off until this project is trusted. Run \`bettercode trust\`, or give --trust.`);
    return false;
  });
  const orNo = (asking: Effect.Effect<boolean, UserError>): Effect.Effect<boolean> =>
    oneQuestion(Effect.catch(asking, ({ message }) => Effect.as(warn(message), false)));

  return {
    trusted: () => inForce !== undefined,
    confirm: orNo(confirm),
    request: (need) => orNo(request(need)),
    mayInclude: (real) => inForce?.stamps[includeName(project, real)] !== undefined,
    ownChange,
  };
});
