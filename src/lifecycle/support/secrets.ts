import { isLongBase64 } from "./base64.ts";
import { credentialsIn, isSecretName, joined, MASK, replaced, type Range } from "./credentials.ts";
import { renameKeys } from "./values.ts";

// The one place where text is masked on its way to a recording, a terminal or a report. Mask first, then cut.

/** A shorter value would also match ordinary text. */
const MIN_SECRET_CHARS = 6;
const MIN_VARIABLE_CHARS = 8;
/** A token is known by its first characters, which a path or a URL shares with harmless ones. */
const TOKEN = /^[\w+=.-]{20,}$/;
const TELLING_CHARS = 12;

let known: readonly string[] = [];
/** What each of them is looked for as, with how many of its characters tell it. */
const spellings = new Map<string, number>();

/** A new list whenever a secret was added. */
export const knownSecrets = (): readonly string[] => known;

/** From now on, this process masks the value. */
export function addSecret(secret: string): void {
  if (secret.length < MIN_SECRET_CHARS || secret === MASK || known.includes(secret)) return;
  known = [...known, secret];
  // Tool arguments are JSON inside a text, where a secret is escaped.
  spellings.set(JSON.stringify(secret).slice(1, -1), Infinity);
  // Engines, tools and streams cut text before it reaches us.
  spellings.set(secret, TOKEN.test(secret) ? TELLING_CHARS : Infinity);
}

for (const [name, value = ""] of Object.entries(process.env))
  if (isSecretName(name) && value.length >= MIN_VARIABLE_CHARS) addSecret(value);

/** Where the known secrets are, and anything that has the shape of a credential. */
function secretsIn(text: string): Range[] {
  if (text.length < MIN_SECRET_CHARS) return [];
  // Enough images hold the shape of a key by chance, and masking that would break them.
  const isImage = isLongBase64(text);
  const ranges = isImage ? [] : credentialsIn(text);
  for (const [secret, telling] of spellings)
    if (text.length >= Math.min(telling, secret.length))
      for (const range of placesOf(secret, text, isImage ? Infinity : telling)) ranges.push(range);
  return ranges;
}

/** Where at least the first `telling` characters of a secret are, with as much of the rest as follows. */
function* placesOf(secret: string, text: string, telling: number): Generator<Range> {
  const opening = secret.slice(0, telling);
  for (let start = text.indexOf(opening), end = 0; start >= 0; start = text.indexOf(opening, end)) {
    for (end = start + opening.length; end < text.length && text[end] === secret[end - start];) end += 1;
    yield [start, end];
  }
}

export type StandIn = (secret: string) => string;

export const mask = (text: string): string => replaced(text, secretsIn(text));

/** A part of a text as it reads once the text is masked. A secret that it touches is masked whole. */
export function maskedPart(text: string, [from, to]: Range, standIn?: StandIn): string {
  const touched = joined(secretsIn(text)).filter(([start, end]) => start < to && end > from);
  const first = Math.min(from, touched[0]?.[0] ?? from);
  const part = text.slice(first, Math.max(to, touched.at(-1)?.[1] ?? to));
  return replaced(
    part,
    touched.map(([start, end]) => [start - first, end - first]),
    standIn,
  );
}

/** A copy of JSON data, with its keys and texts masked. */
export function masked<T extends object>(value: T, standIn: StandIn = () => MASK): T {
  const hide = (text: string): string => replaced(text, secretsIn(text), standIn);
  // A reviver would do, at several times the cost, and every message that is read from a file comes through here.
  const copy = (item: unknown, key = ""): unknown => {
    if (typeof item === "string") return isSecretName(key) ? standIn(item) : hide(item);
    if (typeof item !== "object" || item === null) return typeof item === "function" ? undefined : item;
    if (Array.isArray(item)) return Array.from(item, (each) => copy(each) ?? null);
    if (typeof (item as Date).toJSON === "function") return copy((item as Date).toJSON(), key);
    const fields = Object.entries(item).map(([name, each]) => [name, copy(each, name)] as const);
    return renameKeys(Object.fromEntries(fields.filter(([, each]) => each !== undefined)), hide);
  };
  return copy(value) as T;
}
