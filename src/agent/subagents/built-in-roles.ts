import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { parseMarkdown } from "../../services/config/front-matter";
import { parseRole, type Role } from "./role";

/** The build runs this, and the executable holds only its result. See scripts/compile.ts. */
export function builtInRoles(): Role[] {
  return ["general", "explore"].map((name) => {
    const path = join(import.meta.dir, "../../../agents", `${name}.md`);
    const markdown = Effect.runSync(parseMarkdown(path, readFileSync(path, "utf8").replaceAll("\r\n", "\n")));
    return Effect.runSync(parseRole(markdown, { name, foreign: false }));
  });
}
