import { resolve } from "node:path";
import { Effect } from "effect";
import { UserError } from "../../domain/errors";
import type { Flags } from "../../domain/flags";
import type { Project } from "../project/project";
import { decodeDocument, type Document, readDocument, refuseAt } from "./document";
import { mergeSettings, type SettingsLayer, splitByTrust, withFlags } from "./merge-settings";
import type { ProviderSettings } from "./provider-settings";
import { fits, schemaOf, withDefaults } from "./setting-types";
import { SETTINGS, type Settings, THEMES } from "./settings";
import { projectSettingsFiles, userSettingsPath } from "./settings-files";

export interface SettingsFile {
  readonly document: Document;
  /** Given with `--config`. */
  readonly named: boolean;
  readonly providers: readonly ProviderSettings[];
}

export function namedSettingsPath(flags: Flags): string | undefined {
  return flags.config === undefined ? undefined : resolve(flags.config);
}

/** The whole cascade. Each file is checked on its own, so that an error can name it. */
export const loadSettings = Effect.fnUntraced(function* (
  project: Project["Service"],
  flags: Flags,
  trusted: boolean,
): Effect.fn.Return<{ settings: Settings; files: readonly SettingsFile[] }, UserError> {
  const namedPath = namedSettingsPath(flags);
  const named = namedPath === undefined ? undefined : yield* readDocument(namedPath);
  if (namedPath && !named) return yield* new UserError({ message: `${namedPath} does not exist. Check --config.` });
  const user = yield* readDocument(userSettingsPath(project));

  const files: SettingsFile[] = [];
  // The defaults are a layer too, so that an untrusted file cannot raise a limit that the user left as it was.
  const layers: SettingsLayer[] = [{ data: withDefaults(SETTINGS, {}), trusted: true }];
  for (const whole of [user, ...(yield* projectSettingsFiles(project, namedPath)), named]) {
    if (!whole) continue;
    const counts = trusted || whole === user || whole === named;
    const document = counts ? whole : { ...whole, data: splitByTrust(whole.data).harmless };
    const data = fits(SETTINGS, document.data) ? document.data : yield* decodeDocument(document, schemaOf(SETTINGS));
    const { providers } = withDefaults(SETTINGS, data);
    const repeated = providers.findIndex(({ name }, index) => providers.findIndex((it) => it.name === name) < index);
    if (repeated >= 0) return yield* refuseAt(document, ["providers", repeated, "name"], "Used twice. Rename one.");
    files.push({ document, named: whole === named, providers });
    layers.push({ data, trusted: counts });
  }
  const settings = mergeSettings(layers) as Settings;

  const wanted = process.env.BETTERCODE_THEME?.trim().toLowerCase() || settings.ui.theme;
  const theme = THEMES.find((it) => it === wanted);
  if (!theme) return yield* new UserError({ message: `BETTERCODE_THEME must be one of: ${THEMES.join(", ")}.` });
  return { settings: withFlags({ ...settings, ui: { ...settings.ui, theme } }, flags), files };
});
