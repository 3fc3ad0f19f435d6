import { setImmediate as nextTask } from "node:timers/promises";
import type { Usage } from "../../../domain/engine/contract.ts";
import type { HistoryItem } from "../../../domain/requests/items.ts";
import type { HistoryChange } from "../../../domain/turn/outcome.ts";
import { RolloutImporter } from "../../../formats/codex/importer.ts";
import type { Item } from "../../../formats/index/file-index.ts";
import { LineFile } from "../../../formats/index/line-file.ts";

/** The last `count` compactions of a thread, from its rollout file. The protocol does not say what they kept. */
export async function readCompactions(
  rollout: string,
  count: number,
): Promise<{ change: HistoryChange; usage?: Usage }[]> {
  using importer = await RolloutImporter.open(rollout, new LineFile(rollout), (path) => Promise.resolve(path));
  if (importer.missingParent) throw new Error(importer.missingParent);
  while (importer.scan()) await nextTask();

  const read = (items: Item[]): HistoryItem[] => items.flatMap((item) => item.source.threadItem?.(item) ?? []);
  const compactions = importer
    .conversation()
    .events.flatMap((event) =>
      event.kind === "turn" ? event.compactions : event.kind === "compaction" ? [event] : [],
    );
  return compactions.slice(Math.max(0, compactions.length - count)).map(({ before, after, describe, usage }) => ({
    change: { before: read(before.items.slice(0, before.length)), after: read(after), summary: describe().summary },
    usage,
  }));
}
