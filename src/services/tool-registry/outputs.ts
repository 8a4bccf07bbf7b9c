import { Context } from "effect";

/** Keeps what tools return within bounds: past the limit, head and tail stay and the whole goes to a file. */
export class Outputs extends Context.Service<
  Outputs,
  {
    /** Text within the limit comes back as it is. */
    bound(text: string): string;
  }
>()("bettercode/services/tool-registry/Outputs") {}
