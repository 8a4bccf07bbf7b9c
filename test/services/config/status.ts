import type { World } from "../../support";

/** What a run would start with, learnt without a request. */
export async function statusOf(world: World, args: string[] = [], env = {}) {
  const { result, events } = await world.run([...args, "--output", "json", "/status"], { env });
  const notices = events.flatMap(({ type, text }) => (type === "notice" ? [text] : [])).join("\n");
  return { ...result.data, exitCode: result.exitCode, error: result.error, notices };
}
