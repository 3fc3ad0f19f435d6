import { note } from "./link.ts";

/** Every key and value under a message, in order. Texts are only referred to, so this copies next to nothing. */
function partsOf(value: unknown, parts: unknown[] = []): unknown[] {
  parts.push(value);
  if (typeof value !== "object" || value === null) return parts;
  for (const key of Object.keys(value)) {
    parts.push(key);
    partsOf(Reflect.get(value, key), parts);
  }
  return parts;
}

/** It descends only into what was recorded, so a cycle that the engine left cannot hold it. */
function isAsBefore(parts: unknown[]): boolean {
  let next = 0;
  const matches = (value: unknown): boolean =>
    Object.is(value, parts[next++]) &&
    (typeof value !== "object" ||
      value === null ||
      Object.keys(value).every((key) => key === parts[next++] && matches(Reflect.get(value, key))));
  return matches(parts[0]) && next === parts.length;
}

/** Logs which of its messages a call changed in place. Here they are copies; in OpenClaw they are the session's own. */
export async function notingMutation<T>(params: object, call: () => Promise<T>): Promise<T> {
  const { message, messages = message ? [message] : [] } = params as { message?: unknown; messages?: unknown[] };
  const given = messages.map((each) => partsOf(each));
  try {
    return await call();
  } finally {
    const changed = given.flatMap((parts, index) => (isAsBefore(parts) ? [] : [index]));
    const list = messages.length !== given.length || given.some(([each], index) => each !== messages[index]);
    if (changed.length > 0 || list) {
      const mutated = { given: given.length, changed: changed.length, first: changed[0], list };
      note({ level: "debug", message: "The call changed its messages in place", mutated });
    }
  }
}
