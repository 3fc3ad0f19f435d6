import { LIST_NAMES } from "../../src/lifecycle/domain/views/list-names.ts";
import type { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";

/** Puts each of the window's queries to every entry and step. Returns the answers that were not empty, by query. */
export async function readEveryPane(manager: SessionManager, id: string, pins: string[]) {
  const answers: Record<string, any[]> = {};
  async function ask(name, args?: object): Promise<any> {
    const answer = await manager.query(id, name, args);
    (answers[name] ??= []).push(...[answer ?? []].flat());
    return answer;
  }
  async function readList(list, ownerId: number) {
    const { rows } = await ask("rows", { list, id: ownerId, limit: 500 });
    if (rows.length === 0) return;
    await ask("row", { list, id: ownerId, index: 0 });
    if (list === "context" || list === "transcript") await ask("follow", { rootId: ownerId, list, index: 0 });
  }

  for (const { id: rootId, chat } of (await ask("timeline", { limit: 1000 })).entries) {
    for (const name of ["context", "wholeChat"]) await ask(name, { rootId });
    await ask("evidence", { rootId });
    const spans = [...(await ask("steps", { rootId })).steps, ...(await ask("requests", { rootId }))];
    for (const spanId of new Set([rootId, ...spans.map((span) => span.id), ...chat.map((line) => line.spanId)])) {
      for (const name of ["span", "assembly", "chatImages", "anatomy", "requestChange"]) await ask(name, { spanId });
      await Promise.all(LIST_NAMES.map((list) => readList(list, spanId)));
    }
  }
  for (const { audits } of await ask("compactions"))
    for (const { spanId } of audits) {
      await ask("facts", { spanId });
      await ask("compactionEffect", { spanId, pins });
    }
  await ask("contextMap", { traced: pins[0] });
  await ask("overview", { offset: 0, limit: 100 });
  await ask("pins", { pins });
  await ask("trace", { text: pins[0] ?? "a" });
  await ask("examination", { pins, muted: [], from: 0, forMs: Infinity });
  for (const name of ["fault", "costs", "actions", "completions"]) await ask(name);
  return answers;
}
