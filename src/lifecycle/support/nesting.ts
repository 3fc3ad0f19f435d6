import { InputError } from "./errors.ts";

export const MAX_NESTING = 100;
export const TOO_DEEP = `nested deeper than the limit of ${MAX_NESTING} levels`;

export function requireShallow(value: unknown, what: string, depth = 0): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_NESTING) throw new InputError(`${what} is ${TOO_DEEP}`);
  for (const item of Object.values(value)) requireShallow(item, what, depth + 1);
}

/** Checks JSON text before it is parsed, since parsing deep nesting takes many times its size in memory. */
export function nestsTooDeeply(json: string): boolean {
  if (countUpTo(json, "{", MAX_NESTING + 1) + countUpTo(json, "[", MAX_NESTING + 1) <= MAX_NESTING) return false;
  let depth = 0;
  for (let at = 0; at < json.length && depth <= MAX_NESTING; at += 1) {
    const char = json[at];
    if (char === '"') at = endOfString(json, at);
    else if (char === "{" || char === "[") depth += 1;
    else if (char === "}" || char === "]") depth -= 1;
  }
  return depth > MAX_NESTING;
}

/** Where the list or object ends in which `from` stands, which is outside any string. */
export function closingBracket(json: string, from: number): number {
  for (let [at, depth] = [from, 0]; at < json.length; at += 1) {
    const char = json[at];
    if (char === '"') at = endOfString(json, at);
    else if (char === "{" || char === "[") depth += 1;
    else if ((char === "}" || char === "]") && --depth < 0) return at;
  }
  return json.length;
}

function countUpTo(text: string, char: string, most: number): number {
  let count = 0;
  for (let at = text.indexOf(char); at >= 0 && count < most; at = text.indexOf(char, at + 1)) count += 1;
  return count;
}

function endOfString(json: string, opening: number): number {
  for (let quote = json.indexOf('"', opening + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === "\\") backslashes += 1;
    if (backslashes % 2 === 0) return quote;
  }
  return json.length;
}
