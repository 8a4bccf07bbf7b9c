import { fieldReader, fieldText, type HookEvent } from "./hook-event";

const PLACEHOLDER = /\{\{\s*([^{}\s]+)\s*\}\}/g;

/** The fields that a template names, in text or anywhere in a JSON value. */
export function fieldsIn(template: unknown): string[] {
  if (typeof template === "string") return Array.from(template.matchAll(PLACEHOLDER), ([, field]) => field ?? "");
  return typeof template === "object" && template !== null ? Object.values(template).flatMap(fieldsIn) : [];
}

/** Fills a template in one pass, so that event text is never read as a template itself. */
export function render(template: string, event: HookEvent, escape = (text: string): string => text): string {
  return template.replace(PLACEHOLDER, (_, field: string) => escape(fieldText(fieldReader(field)(event))));
}

/** Event text can add no part to the address and take none away. */
export function renderUrl(template: string, event: HookEvent): string {
  const url = render(template, event, (text) => encodeURIComponent(text.toWellFormed()));
  // No escape hides a dot segment from a URL parser.
  const climbs = (address: string): number => address.split(/[?#]/, 1)[0]?.match(/\/\.\.?(?=\/|$)/g)?.length ?? 0;
  if (climbs(url) > climbs(template)) throw new Error('a field is "." or "..", which would change the path of the URL');
  return url;
}

/** What a header cannot hold, line breaks above all, is percent-encoded. */
export function renderHeader(template: string, event: HookEvent): string {
  return render(template, event).replace(/[^ -~]+/g, (text) => encodeURIComponent(text.toWellFormed()));
}

/** A string that is one placeholder and no more keeps the JSON type of its field. */
export function renderBody(template: unknown, event: HookEvent): unknown {
  if (typeof template === "string") {
    const [first] = template.matchAll(PLACEHOLDER);
    return first?.[0] === template ? (fieldReader(first[1] ?? "")(event) ?? null) : render(template, event);
  }
  if (Array.isArray(template)) return template.map((item) => renderBody(item, event));
  if (typeof template !== "object" || template === null) return template;
  return Object.fromEntries(Object.entries(template).map(([key, value]) => [key, renderBody(value, event)]));
}
