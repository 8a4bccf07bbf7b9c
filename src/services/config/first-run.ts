import { Effect } from "effect";
import { type Document, isSeq, parseDocument } from "yaml";
import { UserError } from "../../domain/errors";
import type { Protocol } from "../../domain/model";
import { type Events, notify } from "../frontend/events";
import { Prompter, type Question } from "../frontend/prompter";
import { Project } from "../project/project";
import { readText } from "./document";
import { type Service, testKey } from "./key-test";
import { writePrivate } from "./private-file";
import { type Known, LOCAL } from "./provider-list";
import type { ProviderSettings } from "./provider-settings";
import { userSettingsPath } from "./settings-files";
import { vendorAt, VENDORS } from "./vendors";

const MAX_LISTED_MODELS = 12;

const PROTOCOLS: readonly { value: Protocol; label: string; detail: string }[] = [
  { value: "openai", label: "Chat Completions", detail: "most servers" },
  { value: "anthropic", label: "Anthropic Messages", detail: "Claude relays" },
  { value: "openai-responses", label: "OpenAI Responses", detail: "Codex relays" },
];

const answered = <A>(asking: Effect.Effect<A | undefined>): Effect.Effect<A, UserError> =>
  Effect.filterOrFail(
    asking,
    (answer): answer is A => answer !== undefined,
    () => new UserError({ message: "Set-up was cancelled, and nothing was saved." }),
  );
const choose = (question: Question) => Prompter.use((prompter) => answered(prompter.choose(question)));
const input = (title: string) => Prompter.use((prompter) => answered(prompter.input({ title })));

/** Offers what was `found`, or sets up a provider and saves it for the user alone. */
export const firstRun = Effect.fnUntraced(function* (
  found: readonly Known[],
  localOffer: string | undefined,
): Effect.fn.Return<Known, UserError, Prompter | Project | Events> {
  const ready = localOffer ? [...found, LOCAL] : found;
  const picked = yield* choose({
    title: "Welcome to BetterCode. Which model service will you use?",
    options: [
      ...ready.map(({ name, model, origin }, index) => ({
        value: String(index),
        label: name,
        detail:
          origin === "local"
            ? localOffer
            : origin === "vendor"
              ? "its key is in your environment"
              : `${model}, from cc-switch`,
      })),
      ...VENDORS.map(({ name, label, baseUrl }) => ({ value: name, label, detail: new URL(baseUrl).host })),
      { value: "other", label: "Another address", detail: "a relay, or your own server" },
    ],
  });
  const known = ready[Number(picked)];
  if (known && known.origin !== "vendor") {
    yield* notify(
      "info",
      `Next time, ${known.origin === "local" ? "--local" : `--provider ${JSON.stringify(known.name)}`} skips this question.`,
    );
    return known;
  }

  const vendor = VENDORS.find(({ name }) => name === (known?.name ?? picked));
  const service = vendor
    ? { name: vendor.name, protocol: vendor.protocol, base_url: vendor.baseUrl }
    : yield* askService;
  const tested = yield* askKey(service, known?.api_key);
  if (!tested) return yield* firstRun(found, localOffer);
  const { key, models } = tested;
  const model = vendor?.model ?? (yield* askModel(models));
  const provider: ProviderSettings = { ...service, model, api_key: key, default: true };
  yield* save(vendor && key === known?.api_key ? { ...provider, api_key: `\${${vendor.variable}}` } : provider);
  return { ...provider, origin: "chosen" };
});

const askService = Effect.gen(function* () {
  let address = URL.parse(yield* input("The address of the API, such as https://example.com/v1"));
  while (!address || !/^https?:$/.test(address.protocol)) {
    address = URL.parse(yield* input("The address must start with http:// or https://"));
  }
  const picked = yield* choose({ title: "Which protocol does it speak?", options: PROTOCOLS });
  const protocol = PROTOCOLS.find(({ value }) => value === picked)?.value ?? "openai";
  // Anthropic's SDK adds the version itself.
  if (address.pathname === "/" && protocol !== "anthropic") address.pathname = "/v1";
  const base_url = address.href.replace(/(\/(chat\/completions|responses|messages))?\/*$/, "");
  return { name: address.hostname, protocol, base_url } satisfies Service;
});

const askKey = Effect.fnUntraced(function* (service: Service, atHand: string | undefined) {
  const prompter = yield* Prompter;
  const optional = !vendorAt(service.base_url);
  const asking = prompter.input({
    title: `Paste your key for ${service.name}${optional ? ", if it needs one" : ""}`,
    secret: true,
  });
  const read = Effect.map(optional ? asking : answered(asking), (key) => key?.trim() ?? "");
  for (let key = atHand ?? (yield* read); ; key = yield* read) {
    const { models, problem } = yield* testKey(service, key);
    if (!problem) return { key, models };
    const options = [
      { value: "again", label: "Enter the key again" },
      { value: "back", label: "Start over" },
      { value: "keep", label: "Save it anyway" },
    ];
    const next = yield* choose({ title: problem, options });
    if (next !== "again") return next === "keep" ? { key, models } : undefined;
  }
});

function askModel(models: readonly string[]): Effect.Effect<string, UserError, Prompter> {
  if (models.length === 0) return input("The model id");
  const options = models.slice(0, MAX_LISTED_MODELS).map((id) => ({ value: id, label: id }));
  return choose({ title: "Pick a model, or type its id", options, freeText: true });
}

/** Whatever else the file holds stays, its comments too. */
const save = Effect.fnUntraced(function* (provider: ProviderSettings) {
  const path = userSettingsPath(yield* Project);
  const document: Document = parseDocument((yield* readText(path)) ?? "version: 1\n");
  const listed: unknown = document.get("providers");
  if (isSeq(listed)) listed.add(document.createNode(provider));
  else document.set("providers", document.createNode([provider]));
  yield* writePrivate(path, document.toString());
  yield* notify("info", `Saved in ${path}, which only you can read.`);
});
