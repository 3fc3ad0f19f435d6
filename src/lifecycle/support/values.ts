import { hash } from "node:crypto";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** JSON with sorted keys, so that equal values give equal text. */
export function stableJson(value: unknown): string {
  const sorted = (_key: string, item: unknown): unknown =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).toSorted(([a], [b]) => (a < b ? -1 : 1))) : item;
  return JSON.stringify(value, sorted) ?? "null";
}

export function digestText(text: string): string {
  return hash("sha256", text, "hex").slice(0, 32);
}

export function digest(value: unknown): string {
  return digestText(stableJson(value));
}

export function withoutUndefined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined)) as T;
}

/** Keys that would get the same name are numbered, so that no value is lost. */
export function renameKeys<T>(record: Record<string, T>, rename: (key: string) => string): Record<string, T> {
  const keys = Object.keys(record);
  const names = keys.map((key) => rename(key));
  if (names.every((name, at) => name === keys[at])) return record;
  const renamed = new Map<string, T>();
  for (const [at, item] of Object.values(record).entries()) {
    const wanted = names[at] ?? "";
    let name = wanted;
    for (let number = 2; renamed.has(name); number += 1) name = `${wanted} (${number})`;
    renamed.set(name, item);
  }
  return Object.fromEntries(renamed);
}

export function parseRecord(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** JSON in which half a surrogate pair, which strict parsers refuse, has become the replacement character. */
export function wellFormedJson(value: unknown): string {
  // Only half a pair is ever written as such an escape.
  return JSON.stringify(value).replace(/\\\\|\\ud[89a-f][\da-f]{2}/g, (escape) =>
    escape.length > 2 ? "\ufffd" : escape,
  );
}

/** The first text anywhere in a value that has half a surrogate pair. */
export function malformedTextIn(value: unknown): string | undefined {
  if (typeof value === "string") return value.isWellFormed() ? undefined : value;
  return Object.values(value ?? {})
    .values()
    .map(malformedTextIn)
    .find((text) => text !== undefined);
}

/** What is no record has no fields. */
export const fieldsOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
