import { Effect } from "effect";
import type { Status } from "../domain/status";
import { Context } from "../services/context/context";
import { Permission } from "../services/permission/permission";
import { Provider } from "../services/provider/provider";
import { Session } from "../services/session/session";
import { ToolRegistry } from "../services/tool-registry/tool-registry";
import { MainAgent } from "./main-agent";

export const currentStatus = Effect.gen(function* () {
  const session = yield* Session;
  const permission = yield* Permission;
  const { provider, model, effort, contextWindow } = (yield* Provider).model();
  const status: Status = {
    session: session.id,
    provider,
    model,
    effort,
    mode: permission.mode(),
    planning: permission.planning(),
    contextTokens: (yield* Context).size(),
    contextWindow,
    bill: session.bill(),
    tools: (yield* ToolRegistry).names(),
    busy: (yield* MainAgent).busy(),
  };
  return status;
});
