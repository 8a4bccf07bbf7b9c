import { Effect, type Scope } from "effect";
import { UserError } from "../domain/errors";
import type { Events } from "../services/frontend/events";
import type { Prompter } from "../services/frontend/prompter";
import type { Project } from "../services/project/project";
import type { Subcommand } from "./command";

type Loaded = Subcommand<Project | Events | Prompter | Scope.Scope>;

/** Each is loaded only when it is run. */
const SUBCOMMANDS: Readonly<Record<string, () => Promise<Loaded>>> = {
  // Set-up
  trust: async () => (await import("./trust")).trust,
  completions: async () => (await import("./completions")).completions,
  doctor: async () => (await import("./doctor/doctor")).doctor,
  // Changes
  undo: async () => (await import("./undo")).undoSubcommand,
  // Extensions
  mcp: async () => (await import("./mcp-manage")).manageMcp,
};

export function findSubcommand(name: string): Effect.Effect<Loaded, UserError> {
  const load = SUBCOMMANDS[name];
  return load ? Effect.promise(load) : Effect.fail(new UserError({ message: `There is no subcommand ${name}.` }));
}
