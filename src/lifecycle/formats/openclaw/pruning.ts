import { z } from "zod";
import { textBlock, textOf, type AgentMessage } from "../../domain/engine/messages.ts";
import type { Item } from "../index/file-index.ts";

// OpenClaw trims or clears old tool results in what it sends, and notes which in an entry of this type.

export const PRUNING = "openclaw.cache-ttl";

/** A soft prune keeps both ends of a result that is longer than this. */
const SOFT = { fromChars: 4000, keptChars: 1500 };
const CALL_ID = /^tool:(.+?)(?::\d+)?$/;

const noteShape = z.object({
  prunedToolResults: z.array(z.object({ key: z.string(), mode: z.string(), placeholder: z.string().optional() })),
  frozenToolResults: z.array(z.object({ key: z.string(), texts: z.array(z.string()).optional() })).default([]),
});

interface Prune {
  /** The result's own, as `tool:CALL_ID:TIMESTAMP`. Ids alone can repeat. */
  key: string;
  /** What is sent in its place. Without it, only its ends are. */
  text?: string;
}

/** By call id. Undefined for a note that says only when the cache was last used. */
export function prunesIn(data: unknown): Map<string, Prune[]> | undefined {
  const note = noteShape.safeParse(data).data;
  if (!note) return undefined;
  const prunes: Prune[] = [
    ...note.prunedToolResults.map(({ key, mode, placeholder = "" }) => ({
      key,
      text: mode === "soft" ? undefined : placeholder,
    })),
    ...note.frozenToolResults.flatMap(({ key, texts }) => (texts ? { key, text: texts.join("\n") } : [])),
  ];
  return Map.groupBy(prunes, ({ key }) => CALL_ID.exec(key)?.[1] ?? "");
}

/** What a soft prune leaves of a result. */
export const endsOf = (text: string): string =>
  text.length > SOFT.fromChars
    ? `${text.slice(0, SOFT.keptChars)}\n...\n${text.slice(-SOFT.keptChars)}`.toWellFormed()
    : text;

/** A tool's result as the model gets it. */
export function pruned<T extends Item>(result: T, prunes: Prune[]): T {
  const whole = (): AgentMessage => result.source.message(result);
  const { timestamp } = whole();
  const prune = prunes.find(({ key }) => key.endsWith(`:${timestamp}`) || key === `tool:${result.answers}`);
  if (!prune) return result;
  const message = (): AgentMessage => ({ ...whole(), content: [textBlock(prune.text ?? endsOf(textOf(whole())))] });
  const bytes = Buffer.byteLength(textOf(message()));
  return { ...result, bytes, tokens: undefined, images: undefined, source: { lines: result.source.lines, message } };
}
