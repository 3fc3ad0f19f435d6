import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { z } from "zod";
import type { PromptReport } from "../../domain/topics.ts";
import { sum } from "../../support/basics.ts";
import { whileUnchanged } from "../../support/files.ts";
import { fieldsOf, parseRecord } from "../../support/values.ts";
import { columnsOf } from "./columns.ts";

const chars = z.number().nonnegative().catch(0);
const listOf = <Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodCatch<z.ZodArray<z.ZodObject<Shape & { name: z.ZodString }>>> =>
  z.array(z.object({ ...shape, name: z.string() })).catch([]);
const reportShape = z.object({
  systemPrompt: z.object({ chars }),
  injectedWorkspaceFiles: listOf({ injectedChars: chars, rawChars: chars, truncated: z.boolean().catch(false) }),
  skills: z.object({ entries: listOf({ blockChars: chars }) }),
  tools: z.object({ entries: listOf({ summaryChars: chars, schemaChars: chars }) }),
});

/** As an entry of OpenClaw's list of sessions has it. */
function reportIn(noted: unknown): PromptReport | undefined {
  const report = reportShape.safeParse(noted).data;
  if (!report) return undefined;
  const named: PromptReport = [
    ...report.skills.entries.map(({ name, blockChars }) => ({ kind: "skill" as const, name, chars: blockChars })),
    ...report.injectedWorkspaceFiles.map(({ name, injectedChars, rawChars, truncated }) => ({
      kind: "file" as const,
      name,
      chars: injectedChars,
      cutFrom: truncated ? rawChars : undefined,
    })),
  ];
  return [
    ...report.tools.entries.map(({ name, summaryChars, schemaChars }) => ({
      kind: "tool" as const,
      name,
      chars: summaryChars + schemaChars,
    })),
    { kind: "openclaw" as const, chars: report.systemPrompt.chars - sum(named, (each) => each.chars) },
    ...named,
  ].filter((each) => each.chars > 0);
}

/** OpenClaw keeps only that of a key's last run, so an earlier session has none. */
export function promptReportIn(db: DatabaseSync, sessionId: string): PromptReport | undefined {
  if (!columnsOf(db, "session_nodes").includes("entry_json")) return undefined;
  const row = db.prepare("SELECT entry_json AS json FROM session_nodes WHERE current_session_id = ?").get(sessionId);
  return reportIn(parseRecord(String(row?.json))?.systemPromptReport);
}

/** By session id. Each of a folder's thousands of sessions asks, and the list can be many megabytes. */
const reportsIn = whileUnchanged((list): Map<unknown, unknown> => {
  const entries = existsSync(list) ? Object.values(parseRecord(readFileSync(list, "utf8")) ?? {}).map(fieldsOf) : [];
  return new Map(entries.toReversed().map((entry) => [entry.sessionId, entry.systemPromptReport]));
}, 2);

/** Of a session in a file, from the `sessions.json` beside it. */
export const promptReportBeside = (path: string, sessionId: unknown): PromptReport | undefined =>
  reportIn(reportsIn(join(dirname(path), "sessions.json")).get(sessionId));
