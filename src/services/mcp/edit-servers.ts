import { Effect } from "effect";
import { Document, parseDocument } from "yaml";
import { isWithin } from "../../domain/access";
import { cannot, UserError } from "../../domain/errors";
import type { Flags } from "../../domain/flags";
import { parseJson } from "../../domain/json";
import { expandVariables } from "../../domain/variables";
import { writeAtomically } from "../../host/atomic-write";
import { realPath } from "../../host/paths";
import { readDocument, valueAt } from "../config/document";
import { Trust } from "../config/trust";
import { Project } from "../project/project";
import type { ServerFile } from "./mcp";
import { forgetLogin } from "./oauth";

/** The rest of the file stays, its comments too. */
export const addServer = Effect.fnUntraced(function* (file: ServerFile, name: string, entry: object, flags: Flags) {
  const found = yield* readDocument(file.path);
  if (valueAt(found?.data, [file.key, name]) !== undefined) {
    return yield* new UserError({
      message: `${file.shown} already has ${name}. First run: bettercode mcp remove ${name}`,
    });
  }
  yield* save(file, flags, () => {
    const document = found ? parseDocument(found.text) : new Document({ version: 1 });
    if (valueAt(found?.data, [file.key]) === null) document.set(file.key, document.createNode({}));
    document.setIn([file.key, name], document.createNode(entry));
    return document.toString({ collectionStyle: "block" });
  });
});

/** Also forgets the server's login. False when the file has no such server. */
export const removeServer = Effect.fnUntraced(function* (file: ServerFile, name: string, flags: Flags) {
  const found = yield* readDocument(file.path);
  const entry = valueAt(found?.data, [file.key, name]);
  if (!found || entry === undefined) return false;
  const isJson = file.key === "mcpServers";
  if (isJson && parseJson(found.text) === undefined) {
    return yield* new UserError({
      message: `Cannot write ${file.shown}: its comments would be lost. Remove the entry by hand.`,
    });
  }
  yield* save(file, flags, () => {
    const document = isJson ? new Document(found.data) : parseDocument(found.text);
    document.deleteIn([file.key, name]);
    return isJson ? `${JSON.stringify(document.toJS(), null, 2)}\n` : document.toString();
  });
  const url = valueAt(entry, ["url"]);
  if (typeof url === "string") forgetLogin(yield* Project, expandVariables(url).text);
  return true;
});

const save = Effect.fnUntraced(function* ({ scope, path }: ServerFile, flags: Flags, content: () => string) {
  const write = Effect.try({
    try: () => writeAtomically(path, content(), scope === "user" ? 0o600 : undefined),
    catch: (cause) => cannot(`write ${path}`, cause),
  });
  if (scope === "user") return yield* write;
  // A clone can ship a link here, to any file of the user's.
  if (!isWithin((yield* Project).root, realPath(path))) {
    return yield* new UserError({ message: `${path} is a link out of the project. Edit that file by hand.` });
  }
  yield* Effect.provide(
    Trust.use((trust) => trust.ownChange(write)),
    Trust.layer(flags),
  );
});
