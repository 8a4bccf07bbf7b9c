import { Effect, Schema } from "effect";
import { Access } from "../../domain/access";
import { FILTERS, parseFilter } from "../../domain/diagnostics";
import { lazy } from "../../domain/lazy";
import { defineTool } from "../../domain/tool";
import type { Settings } from "../../services/config/settings";
import { checkArguments, commandLine, SUBCOMMANDS } from "./arguments";

const runCargo = lazy(async () => (await import("./run-cargo")).runCargo);
const filterOf = (text?: string) => Effect.fromResult(parseFilter(text));

/** Both run build scripts and macros, so both are commands to the permission rules. `cwd` holds the manifest. */
export function cargoTools(cwd: string, settings: Settings) {
  const timeoutMs = (): number => settings.tools.cargo.timeout_ms;
  const check = { cmd: "check", args: settings.build.extra_check_flags } as const;
  return [
    defineTool({
      name: "cargo",
      description: "Run a cargo subcommand.",
      parameters: Schema.Struct({
        cmd: Schema.Literals(SUBCOMMANDS),
        args: Schema.optionalKey(Schema.Array(Schema.String)),
      }),
      timeoutMs,
      touches: ({ cmd, args = [] }) =>
        Effect.as(Effect.fromResult(checkArguments(cmd, args)), [Access.command(commandLine({ cmd, args }))]),
      run: ({ cmd, args = [] }, call) =>
        Effect.flatMap(filterOf(cmd === "check" || cmd === "clippy" ? undefined : "errors"), (filter) =>
          runCargo({ cwd, cmd, args, filter }, call),
        ),
    }),
    defineTool({
      name: "cargo_check",
      description: `List compiler errors. filter: ${FILTERS}.`,
      parameters: Schema.Struct({ filter: Schema.optionalKey(Schema.String) }),
      timeoutMs,
      touches: ({ filter }) => Effect.as(filterOf(filter), [Access.check(commandLine(check))]),
      run: (given, call) =>
        Effect.flatMap(filterOf(given.filter), (filter) => runCargo({ cwd, ...check, filter }, call)),
    }),
  ];
}
