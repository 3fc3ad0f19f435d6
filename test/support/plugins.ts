import { join } from "node:path";
import type { Session } from "../../src/lifecycle/runtime/session/session.ts";
import { writeFiles } from "./folders.ts";

/** Writes a plugin called `name` whose `register` has this body, and returns its folder. */
export function writePlugin(home: string, body: string, { name = "fixture", imports = "", manifest = {} } = {}) {
  return writeFiles(join(home, name), {
    "openclaw.plugin.json": { id: name, configSchema: {}, ...manifest },
    "index.mjs": `${imports}\nexport default function register(api) {\nconst tell = (what, value) => api.logger.info(JSON.stringify([what, value]));\n${body}\n}`,
  });
}

/** The source that registers a pass-through engine, with these members on top. */
export const engineWith = (members = "") => `api.registerContextEngine("fixture", () => ({
  assemble: async ({ messages }) => ({ messages, estimatedTokens: 0 }),
  ingest: async () => ({ ingested: true }),
  ${members}
}));`;

async function entriesOf(session: Session) {
  return (await session.query("timeline", { limit: 1000 })).entries;
}

export async function stepsOf(session: Session, rootId?: number) {
  rootId ??= (await entriesOf(session)).at(-1)!.id;
  return (await session.query("steps", { rootId })).steps;
}

/** Every line that a plugin logged, with the kind of step that it is filed under. */
export async function logsOf(session: Session) {
  const logs: { under: string; level: string; message: string }[] = [];
  for (const root of await entriesOf(session)) {
    for (const { id, kind } of [root, ...(await stepsOf(session, root.id))]) {
      for (const { index } of (await session.query("rows", { list: "logs", id, limit: 500 })).rows) {
        const entry = JSON.parse((await session.query("row", { list: "logs", id, index }))!.json);
        if (entry.source) logs.push({ ...entry, under: kind });
      }
    }
  }
  return logs;
}

/** The values that a plugin passed to `tell(what, value)`. */
export async function told(session: Session, what: string) {
  const lines = (await logsOf(session)).filter(({ message }) => message.startsWith(`["${what}",`));
  return lines.map(({ message }) => JSON.parse(message)[1]);
}

/** The error of the newest entry's first step of this kind. */
export async function errorOf(session: Session, kind: string) {
  const step = (await stepsOf(session)).find((each) => each.kind === kind)!;
  return (await session.query("span", { spanId: step.id }))!.error;
}
