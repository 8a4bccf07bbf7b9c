import { existsSync } from "node:fs";
import { Effect, Scope } from "effect";
import { isWithin } from "../../domain/access";
import { oneLine } from "../../domain/plain-text";
import { realPath } from "../paths";
import { run, SpawnError, type Start, start, type Started, type Take } from "../process";
import { bubblewrap } from "./bubblewrap";
import { type Backend, type Policy, wrapped } from "./policy";
import { seatbelt, SEATBELT_PROGRAM } from "./seatbelt";

/** Whether each backend that was tried works here. Containers and some distributions forbid bubblewrap's namespaces. */
const works = new Map<Backend["name"], boolean>();
const OPEN_POLICY: Policy = { writable: [], readOnly: [], hidden: [], shown: [], network: true };

/** The best backend that is not known to fail. */
const candidate = Effect.fnUntraced(function* (policy: Policy): Effect.fn.Return<Backend | undefined> {
  const untried = (name: Backend["name"]): boolean => works.get(name) !== false;
  if (process.platform === "darwin") return untried("Seatbelt") && existsSync(SEATBELT_PROGRAM) ? seatbelt : undefined;
  if (process.platform !== "linux") return undefined;
  const program = untried("bubblewrap") && installedBubblewrap(policy);
  if (program) return bubblewrap(program);
  if (!untried("Landlock")) return undefined;
  return (yield* Effect.promise(() => import("./landlock"))).landlock(policy.network);
});

/** PATH can hold folders of the project, such as `node_modules/.bin`, and a `bwrap` there is not to be believed. */
function installedBubblewrap({ writable }: Policy): string | undefined {
  return (process.env.PATH ?? "")
    .split(":")
    .map((folder) => `${folder}/bwrap`)
    .filter((path) => path.startsWith("/") && existsSync(path))
    .map((path) => realPath(path))
    .find((path) => !writable.some((folder) => folder !== "/" && isWithin(folder, path)));
}

/** What the machine lacks at this moment, which says nothing of the sandbox. */
const SHORTAGE = /Resource temporarily unavailable|Too many open files|Cannot allocate memory/i;

/**
 * A backend is dropped only if it refuses in its own words. The trial does not depend on the project, and one that ends
 * in any other way is an error, so nothing that a command does can get a working sandbox dropped.
 */
const proves = Effect.fnUntraced(function* (backend: Backend): Effect.fn.Return<boolean, SpawnError> {
  const { name, complaint } = backend;
  const known = works.get(name);
  if (known !== undefined) return known;
  const { code, stderr } = yield* run(wrapped(backend, OPEN_POLICY, { argv: ["/bin/sh", "-c", ":"], cwd: "/" }));
  if (code !== 0 && (!stderr.includes(complaint) || SHORTAGE.test(stderr))) {
    const message = `Cannot start ${name}: ${oneLine(stderr, 200) || `it ended with code ${code}`}. Try again.`;
    return yield* new SpawnError({ message, missing: false });
  }
  return works.getOrInsert(name, code === 0);
});

/** The backend that commands run under, tried if need be. */
export const provenBackend = Effect.fnUntraced(function* (
  policy: Policy,
): Effect.fn.Return<Backend | undefined, SpawnError> {
  const backend = yield* candidate(policy);
  return !backend || (yield* proves(backend)) ? backend : yield* provenBackend(policy);
});

export function networkNotCut(): SpawnError {
  const message =
    "sandbox.network is false, and this system has no sandbox that can cut the network. Install bubblewrap, or remove the setting.";
  return new SpawnError({ message, missing: false });
}

export interface Confined extends Started {
  /** False where the system has no sandbox. */
  sandboxed(): boolean;
}

/**
 * Starts a process under the policy, or bare where the system has no sandbox. A trial would double the first command's
 * time, so a backend is tried only after it has complained; if it cannot work, nothing ran, and the next one takes over.
 */
export const startConfined = Effect.fnUntraced(function* (
  policy: Policy,
  launch: Start,
  take: Take,
): Effect.fn.Return<Confined, SpawnError, Scope.Scope> {
  const backend = yield* candidate(policy);
  if (!backend) {
    if (policy.network) return { ...(yield* start(launch, take)), sandboxed: () => false };
    return yield* networkNotCut();
  }

  const output = holdingComplaint(works.has(backend.name) ? undefined : backend.complaint, take);
  let current: Confined = { ...(yield* start(wrapped(backend, policy, launch), output.take)), sandboxed: () => true };
  const scope = yield* Effect.scope;
  const exited = Effect.gen(function* () {
    const code = yield* current.exited;
    if (code === 0) works.set(backend.name, true);
    if (output.complained() && !(yield* Effect.orElseSucceed(proves(backend), () => true))) {
      current = yield* Scope.provide(startConfined(policy, launch, take), scope);
      return yield* current.exited;
    }
    output.release();
    return code;
  });
  return {
    exited,
    gone: Effect.suspend(() => current.gone),
    lingers: () => current.lingers(),
    sandboxed: () => current.sandboxed(),
  };
});

const MAX_COMPLAINT_BYTES = 1024;

/** Holds back output that starts like a complaint, since it is no part of the command's if another backend takes over. */
function holdingComplaint(
  opening: string | undefined,
  take: Take,
): { readonly take: Take; complained(): boolean; release(): void } {
  let held: Parameters<Take>[] | undefined = opening ? [] : undefined;
  function release(): void {
    for (const piece of held ?? []) take(...piece);
    held = undefined;
  }
  return {
    release,
    complained: () => !!held?.length,
    take(chunk, stream) {
      if (!held) return take(chunk, stream);
      held.push([chunk, stream]);
      const bytes = Buffer.concat(held.map(([piece]) => piece));
      if (bytes.length > MAX_COMPLAINT_BYTES || !opening?.startsWith(bytes.toString("latin1", 0, opening.length)))
        release();
    },
  };
}
