import { rmSync } from "node:fs";
import { join } from "node:path";
import { Effect, Schema } from "effect";
import type { Display } from "../../domain/display";
import type { UserError } from "../../domain/errors";
import { spelledOut } from "../../domain/plain-text";
import type { Project } from "../project/project";
import { readDecoded } from "./document";
import { writePrivate } from "./private-file";
import type { Power } from "./trust-inventory";

type Places = Project["Service"];

const TrustRecord = Schema.Struct({
  version: Schema.Literal(1),
  root: Schema.String,
  /** False when all that it covers is our own writing, and the user was never asked. */
  granted: Schema.Boolean,
  stamps: Schema.Record(Schema.String, Schema.String),
});
export type TrustRecord = typeof TrustRecord.Type;

function recordPath(project: Places): string {
  return join(project.userFolder, "trust", `${project.key}.json`);
}

export function readTrust(project: Places): Effect.Effect<TrustRecord | undefined, UserError> {
  return Effect.map(readDecoded(recordPath(project), TrustRecord), (it) =>
    it?.root === project.root ? it : undefined,
  );
}

export function recordOf({ root }: Places, powers: readonly Power[], granted: boolean): TrustRecord {
  return {
    version: 1,
    root,
    granted,
    stamps: Object.fromEntries(powers.flatMap(({ stamps }) => Object.entries(stamps))),
  };
}

export function saveTrust(project: Places, record: TrustRecord): Effect.Effect<void, UserError> {
  return writePrivate(recordPath(project), `${JSON.stringify(record, null, 2)}\n`);
}

export function forgetTrust(project: Places): void {
  rmSync(recordPath(project), { force: true });
}

/** The files that are new or different. One that is gone can enable nothing. */
export function changedSince(record: TrustRecord, powers: readonly Power[]): string[] {
  const stamps = powers.flatMap((power) => Object.entries(power.stamps));
  return [...new Set(stamps.filter(([name, stamp]) => record.stamps[name] !== stamp).map(([name]) => name))];
}

export function describePowers(powers: readonly Power[]): Display[] {
  const hideKeys = (key: string, value: unknown): unknown =>
    key === "api_key" && typeof value === "string" && !value.includes("${") ? "(a key)" : value;
  return powers.flatMap(({ name, what, details }): Display[] => {
    const text =
      typeof details === "string"
        ? details
        : Bun.YAML.stringify(JSON.parse(JSON.stringify(details, hideKeys)), null, 2);
    return [
      { kind: "text", text: spelledOut(`${name}: ${what}`) },
      { kind: "code", language: "yaml", text: spelledOut(text.trimEnd()).replace(/^/gm, "  ") },
    ];
  });
}
