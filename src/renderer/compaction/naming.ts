import type { AuditSummary } from "../../lifecycle/analysis/compactions/audits.ts";
import type { Compaction } from "../../lifecycle/analysis/compactions/compactions.ts";

const LAYER_NAMES: Record<AuditSummary["backend"], string> = {
  engine: "Engine's assembly",
  "codex-app-server": "Codex's thread",
};

/** A file holds no assembly: what is compacted there is the transcript. */
export const layerName = ({ inFile }: Compaction, { backend }: AuditSummary): string =>
  inFile && backend === "engine" ? "Transcript" : LAYER_NAMES[backend];

export const whenOf = ({ trigger, turn }: Pick<Compaction, "trigger" | "turn">): string =>
  turn === 0 ? "before the first turn" : `${trigger === "auto" ? "in" : "after"} turn ${turn}`;
