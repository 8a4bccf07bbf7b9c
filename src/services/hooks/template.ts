import { isMapping } from "../config/document";
import { fieldReader, fieldText, type HookEvent } from "./hook-event";

const PLACEHOLDER = /\{\{\s*([^{}\s]+)\s*\}\}/g;

/** A JSON value with each text in it replaced. Keys stay. */
export function mapTexts(value: unknown, change: (text: string) => unknown): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change)]));
}

/** The fields that a template names, in text or anywhere in a JSON value. */
export function fieldsIn(template: unknown): string[] {
  const fields: string[] = [];
  mapTexts(template, (text) => text.matchAll(PLACEHOLDER).forEach(([, field = ""]) => fields.push(field)));
  return fields;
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
  return mapTexts(template, (text) => {
    const [first] = text.matchAll(PLACEHOLDER);
    return first?.[0] === text ? (fieldReader(first[1] ?? "")(event) ?? null) : render(text, event);
  });
}
