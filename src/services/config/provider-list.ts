import type { Flags } from "../../domain/flags";
import type { Environment } from "../../domain/variables";
import type { Document } from "./document";
import type { SettingsFile } from "./load-settings";
import type { ProviderSettings } from "./provider-settings";
import { type Vendor, vendorAt, VENDORS } from "./vendors";

export interface ImportedProvider extends ProviderSettings {
  /** It names no model, and so ranks below what the user wrote. */
  readonly modelAssumed?: boolean;
}

/** A provider, and how we came to know it. */
export interface Known extends ImportedProvider {
  /** `vendor`: built in, with its key from the environment. `chosen`: set up during this run. */
  readonly origin: "file" | "cc-switch" | "vendor" | "local" | "chosen";
  /** Where it is written. Only there does `${VAR}` mean anything. */
  readonly place?: { readonly document: Document; readonly index: number };
}

/** Stands for whatever server is found on this machine. */
export const LOCAL: Known = { origin: "local", name: "local", protocol: "openai", base_url: "", model: "" };

export function vendorKey(vendor: Vendor, env: Environment): string | undefined {
  const address = vendor.addressVariable && env[vendor.addressVariable];
  return address && vendorAt(address) !== vendor ? undefined : env[vendor.variable]?.trim() || undefined;
}

export function vendorProvider(vendor: Vendor, apiKey: string | undefined): Known {
  const { name, protocol, baseUrl, model = "" } = vendor;
  return { origin: "vendor", name, protocol, base_url: baseUrl, model, api_key: apiKey };
}

/** All that can be used, each under a name of its own. */
export function listProviders(
  files: readonly SettingsFile[],
  imported: readonly ImportedProvider[],
  env: Environment,
): Known[] {
  const byName = new Map<string, Known>();
  for (const { document, providers } of files) {
    providers.forEach((it, index) => byName.set(it.name, { ...it, origin: "file", place: { document, index } }));
  }
  for (const provider of imported) {
    let name = provider.name;
    for (let count = 2; byName.has(name); count++) name = `${provider.name} (${count})`;
    byName.set(name, { ...provider, name, origin: "cc-switch" });
  }
  for (const vendor of VENDORS) {
    const key = vendorKey(vendor, env);
    if (key && !byName.has(vendor.name)) byName.set(vendor.name, vendorProvider(vendor, key));
  }
  return [...byName.values()];
}

/** By name, in any letter case. A vendor is known by its name even while it has no key. */
export function findProvider<P extends { readonly name: string }>(
  providers: readonly P[],
  name: string,
): P | Known | undefined {
  const all = [...providers, ...VENDORS.map((vendor) => vendorProvider(vendor, undefined)), LOCAL];
  return providers.find((it) => it.name === name) ?? all.find((it) => it.name.toLowerCase() === name.toLowerCase());
}

/** What a run may start with when none is named. Several leave the choice to the user, and none means a first run. */
export function startingProviders(
  providers: readonly Known[],
  files: readonly SettingsFile[],
  flags: Flags,
): readonly Known[] {
  const from = (file: SettingsFile | undefined): Known[] =>
    providers.filter((it) => file && it.place?.document === file.document);
  const marked = (some: readonly Known[]): Known[] => some.filter((it) => it.default);
  const named = from(files.find((file) => file.named));
  const current = marked(providers.filter(({ origin }) => origin === "cc-switch"));
  const ranks = [
    marked(named),
    named.length === 1 ? named : [],
    current.filter(({ modelAssumed }) => !modelAssumed),
    ...files.toReversed().map((file) => marked(from(file))),
    providers.filter(({ origin }) => origin === "file"),
    current,
  ];
  return ranks.find((rank) => rank.length > 0) ?? startingVendors(providers, flags);
}

function startingVendors(providers: readonly Known[], { apiKey, model = "" }: Flags): readonly Known[] {
  const ofModel = VENDORS.find((it) => it.modelPattern?.test(model) || Object.hasOwn(it.tiers ?? {}, model));
  if (apiKey) {
    // A key goes to no vendor on a guess.
    const vendor = VENDORS.find((it) => it.keyPattern?.test(apiKey)) ?? ofModel;
    return vendor ? [vendorProvider(vendor, undefined)] : [];
  }
  const usable = providers.filter((it) => it.origin === "vendor" && vendorAt(it.base_url)?.automatic);
  const fitting = usable.filter(({ name }) => name === ofModel?.name);
  return fitting.length > 0 ? fitting : usable;
}
