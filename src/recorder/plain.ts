import { leftOutNote } from "../lifecycle/domain/sized.ts";
import { isSecretName, MASK } from "../lifecycle/support/credentials.ts";
import { mask } from "../lifecycle/support/secrets.ts";
import { isRecord, renameKeys } from "../lifecycle/support/values.ts";

// Other people's values, which may be cyclic, huge or secret, as data that is safe to write.

const MAX_DEPTH = 64;
const MAX_VALUES = 100_000;
const MAX_CHARS = 16_000_000;
const MAX_TEXT_CHARS = 2_000_000;
const IMAGE_URL = /^data:[\w/+.-]{1,64};base64,/;
const TOO_LARGE = "a value was too large to record";
const [OBJECT, LIST, END] = [Symbol("object"), Symbol("list"), Symbol("end")];

type Fields = Record<string, unknown>;

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;

/** A copy that shares its strings, without functions, images and the fields in `omit`. Throws past the limits. */
export function copyOf(root: unknown, omit: readonly string[] = []): unknown {
  const path: object[] = [];
  let values = 0;
  function copy(value: unknown): unknown {
    if (++values > MAX_VALUES || path.length > MAX_DEPTH) throw new RangeError(TOO_LARGE);
    if (typeof value === "function" || typeof value === "symbol") return undefined;
    if (typeof value === "string" && (value.length > MAX_TEXT_CHARS || IMAGE_URL.test(value)))
      return leftOutNote(value.length);
    if (!isObject(value)) return typeof value === "bigint" ? String(value) : value;
    if (path.includes(value)) return "[cycle]";
    if (value instanceof Date) return value.toJSON();
    if (ArrayBuffer.isView(value)) return leftOutNote(value.byteLength);
    path.push(value);
    const copied =
      Array.isArray(value) || value instanceof Set ? Array.from(value as Iterable<unknown>, copy) : fieldsOf(value);
    path.pop();
    return copied;
  }
  function fieldsOf(value: Fields): Fields {
    const fields: Fields = {};
    for (const key of Object.keys(value))
      if (key !== "__proto__" && !omit.includes(key)) fields[key] = copy(value[key]);
    const isImage = value.type === "image" || "mimeType" in value || "media_type" in value;
    if (isImage && typeof value.data === "string") fields.data = leftOutNote(value.data.length);
    if (Array.isArray(value.images) && "role" in value)
      fields.images = value.images.map((data: unknown) =>
        typeof data === "string" ? leftOutNote(data.length) : copy(data),
      );
    return fields;
  }
  return copy(root);
}

/** All that is in a copy, in order, as one list: each key and value, and what begins and ends an object or a list. */
export function outlineOf(copy: unknown, outline: unknown[] = []): unknown[] {
  if (!isObject(copy)) outline.push(copy);
  else if (Array.isArray(copy)) {
    outline.push(LIST, copy.length);
    for (const item of copy) outlineOf(item, outline);
  } else {
    outline.push(OBJECT);
    for (const key in copy) outlineOf(copy[key], (outline.push(key), outline));
    outline.push(END);
  }
  return outline;
}

/** Where in an outline a value ends, or -1 if it is not the one outlined at `from`. This is many times quicker than a hash. */
function endOf(value: unknown, outline: unknown[], from: number): number {
  if (!isObject(value)) {
    if (value !== outline[from])
      return typeof value === "string" && outline[from] === leftOutNote(value.length) ? from + 1 : -1;
    // A history is read anew for each turn. With its own strings, the turn's other calls need not compare their text.
    outline[from] = value;
    return from + 1;
  }
  let at = from + 1;
  if (Array.isArray(value)) {
    if (outline[from] !== LIST || outline[at++] !== value.length) return -1;
    for (let index = 0; index < value.length && at >= 0; index += 1) at = endOf(value[index], outline, at);
    return at;
  }
  if (outline[from] !== OBJECT) return -1;
  for (const key in value) if (outline[at] !== key || (at = endOf(value[key], outline, at + 1)) < 0) return -1;
  return outline[at] === END ? at + 1 : -1;
}

export const fits = (value: unknown, outline: unknown[]): boolean => endOf(value, outline, 0) === outline.length;

/** The JSON of a copy, with credentials masked. */
export function safeJson(copy: unknown): string {
  let chars = 0;
  return JSON.stringify(copy, (key, value: unknown) => {
    if (typeof value !== "string") return isRecord(value) ? renameKeys(value, mask) : value;
    if (isSecretName(key)) return MASK;
    if ((chars += value.length) > MAX_CHARS) throw new RangeError(TOO_LARGE);
    return mask(value);
  });
}
