import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { readJson5Sync } from "../../support/json-files.ts";
import { fieldsOf, isRecord } from "../../support/values.ts";

const MAX_INCLUDE_DEPTH = 10;

/** As in OpenClaw, objects are merged and lists are joined. */
function merged(base: unknown, over: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(over)) return [base, over].flat();
  if (!isRecord(base) || !isRecord(over)) return over;
  return { ...base, ...Object.fromEntries(Object.entries(over).map(([key, each]) => [key, merged(base[key], each)])) };
}

/** With each `$include` in its place. One that cannot be read says nothing: learning its secrets says why. */
export function readWithIncludes(file: string, depth = 0): Record<string, unknown> {
  const expand = (value: unknown): unknown => {
    if (!isRecord(value)) return value;
    const { $include: included = [], ...own } = value;
    const parts = [included].flat().map((path) => readWithIncludes(resolve(dirname(file), String(path)), depth + 1));
    const rest = Object.fromEntries(Object.entries(own).map(([key, each]) => [key, expand(each)]));
    return [...parts, rest].reduce<unknown>(merged, {});
  };
  try {
    return depth > MAX_INCLUDE_DEPTH || !existsSync(file) ? {} : fieldsOf(expand(readJson5Sync(file)));
  } catch {
    return {};
  }
}
