import { isLongBase64 } from "./base64.ts";
import { isSecretName, MASK, maskCredentials } from "./credentials.ts";
import { isRecord, renameKeys } from "./values.ts";

// The one place where text is masked on its way to a recording, a terminal or a report. Mask first, then cut.

/** A shorter value would also match ordinary text. */
const MIN_SECRET_CHARS = 6;
const MIN_VARIABLE_CHARS = 8;
/** A token is known by its first characters, which a path or a URL shares with harmless ones. */
const TOKEN = /^[\w+=.-]{20,}$/;
const TELLING_CHARS = 12;

/** Longest first, since one may hold another. */
let known: readonly string[] = [];

/** A new list whenever a secret was added. */
export const knownSecrets = (): readonly string[] => known;

/** From now on, this process masks the value. */
export function addSecret(secret: string): void {
  if (secret.length < MIN_SECRET_CHARS || secret === MASK || known.includes(secret)) return;
  known = [...known, secret].toSorted((a, b) => b.length - a.length);
}

for (const [name, value = ""] of Object.entries(process.env))
  if (isSecretName(name) && value.length >= MIN_VARIABLE_CHARS) addSecret(value);

/** Masks the known secrets, and anything that has the shape of a credential. */
export function mask(text: string): string {
  if (text.length < MIN_SECRET_CHARS) return text;
  // Enough images hold the shape of a key by chance, and masking that would break them.
  if (isLongBase64(text)) return known.reduce(maskSecret, text);
  return known.reduce(maskCutToken, maskCredentials(known.reduce(maskSecret, text)));
}

/** Tool arguments are JSON inside a text, where a secret is escaped. */
function maskSecret(text: string, secret: string): string {
  const escaped = JSON.stringify(secret).slice(1, -1);
  return (escaped === secret ? text : text.replaceAll(escaped, MASK)).replaceAll(secret, MASK);
}

/** Engines, tools and streams cut text before it reaches us. */
function maskCutToken(text: string, secret: string): string {
  const start = secret.slice(0, TELLING_CHARS);
  if (!text.includes(start) || !TOKEN.test(secret)) return text;
  const pastSecret = (after: string): string => {
    let length = 0;
    while (length < after.length && after[length] === secret[TELLING_CHARS + length]) length += 1;
    return after.slice(length);
  };
  return text
    .split(start)
    .map((part, index) => (index === 0 ? part : pastSecret(part)))
    .join(MASK);
}

/** A copy of JSON data, with its keys and texts masked. */
export function masked<T extends object>(value: T): T {
  return JSON.parse(JSON.stringify(value), (key, item: unknown) => {
    if (typeof item === "string") return isSecretName(key) ? MASK : mask(item);
    return isRecord(item) ? renameKeys(item, mask) : item;
  }) as T;
}
