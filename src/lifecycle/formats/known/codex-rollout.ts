import { isRecord } from "../../support/values.ts";
import type { Fields } from "../index/line-file.ts";
import { asLines } from "./documents.ts";
import type { FileFormat } from "./format.ts";

function isRolloutLine(record: Fields, position: number): boolean {
  const { type, id, payload, timestamp } = record;
  const isEnvelope = ["session_meta", "response_item", "turn_context"].includes(String(type)) && isRecord(payload);
  const isOldHeader =
    position === 0 && type === undefined && typeof id === "string" && Boolean(timestamp) && "instructions" in record;
  const isOldLine = record.record_type === "state" || (type === "message" && typeof record.role === "string");
  return isEnvelope || isOldHeader || isOldLine;
}

export const codexRollout: FileFormat = {
  id: "codex-rollout",
  name: "Codex rollout",
  holds: "rollout",
  async read(file) {
    if (file.hasLine(isRolloutLine)) return { readable: file.path };
    // The first Codex CLI wrote one document.
    const document = await file.document();
    return isRecord(document?.session) && Array.isArray(document.items) ? asLines(document, file.snapshots) : undefined;
  },
};
