import { Effect } from "effect";
import { lazy } from "../../domain/lazy";
import { Checkpoints } from "../../services/checkpoint/checkpoints";
import { Config } from "../../services/config/config";
import type { Launcher } from "../../services/launcher/launcher";
import { Lifecycle } from "../../services/lifecycle/lifecycle";
import { Permission } from "../../services/permission/permission";
import type { Project } from "../../services/project/project";
import { Session } from "../../services/session/session";
import type { Outputs } from "../../services/tool-registry/outputs";

const verify = lazy(async () => (await import("./verify")).verify);
const issueReceipt = lazy(async () => (await import("./receipt")).issueReceipt);

/** `--verify`, and the receipt. A sub-agent's changes are on its parent's. */
export const evidence = Effect.gen(function* () {
  const session = yield* Session;
  if (session.child) return;
  const checkpoints = yield* Checkpoints;
  const permission = yield* Permission;
  const command = (yield* Config).settings.agent.verify;
  let start = 0;
  let verifications = 0;

  yield* (yield* Lifecycle).join<Launcher | Outputs | Project | Session>({
    turnStart: () =>
      Effect.sync(() => {
        start = session.entries().length;
        verifications = 0;
      }),
    // A plan changes nothing, so it cannot make the command pass.
    beforeFinish: () => (command && !permission.planning() ? verify(command, verifications++) : Effect.undefined),
    turnEnd: () =>
      Effect.flatMap(checkpoints.changes(session.id), ({ current, files }) =>
        current && files.length > 0 ? issueReceipt(files, session.entries().slice(start)) : Effect.void,
      ),
  });
});
