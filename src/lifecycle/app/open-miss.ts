import type { ViewLink } from "../domain/views/link.ts";
import type { MissRef } from "../workflows/evaluate/kept.ts";
import { Page } from "./page.ts";

/** Shows the session's own turn that needed a fact, or the set-up's step that lost it. Undefined if it was cancelled. */
export async function openMiss(
  page: Page,
  ref: MissRef,
  to: "turn" | "loss",
): Promise<{ sessionId: string; place: ViewLink } | undefined> {
  const { evaluations } = page.app;
  const { file, miss } = evaluations.kept.missOf(ref);
  const ownTurn = { file, place: { rootId: miss.entry ?? 0, view: "transcript" } } as const;
  const target = to === "loss" ? await evaluations.recordMiss(ref) : ownTurn;
  const sessionId = target && (await page.openFile(target.file));
  return target && sessionId !== undefined ? { sessionId, place: target.place } : undefined;
}
