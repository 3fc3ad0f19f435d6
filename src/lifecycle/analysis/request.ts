import { isSummaryText } from "../engine/messages.ts";
import { isCodexContext, isNativeSummaryText } from "../harness/codex/conventions.ts";
import type { ResponseItem } from "../harness/codex/generated/index.ts";
import { parseBlock } from "../harness/codex/instructions.ts";
import { isEncryptedSummary, itemRole, itemText, type ModelRequest } from "../harness/responses.ts";
import { parsePrompt } from "../projection/format.ts";
import type { Projection } from "../projection/plan.ts";
import type { Recording } from "../recording/recording.ts";
import type { Source } from "./sources.ts";
import { lastRequestOf, projectionOf } from "./turn.ts";

export interface RequestPart {
  source: Source;
  role: string;
  text: string;
  /** The item that the part is, or is in. */
  item?: ResponseItem;
}

/** Takes a request apart by where each piece came from. A projected prompt falls into its messages. */
export function dissect(request: ModelRequest, mode: Projection["mode"] | undefined): RequestPart[] {
  const promptIndex = request.input.findLastIndex(
    (item) => itemRole(item) === "user" && !isCodexContext(item) && !isNativeSummaryText(itemText(item)),
  );
  const fixed: RequestPart[] = [
    { source: "runtime", role: "tools", text: request.tools?.length ? JSON.stringify(request.tools) : "" },
    { source: "runtime", role: "instructions", text: request.instructions ?? "" },
  ];
  const items = request.input.flatMap((item, index) => partsOf(item, Math.sign(index - promptIndex), mode));
  return [...fixed.filter(({ text }) => text !== ""), ...items];
}

/** `position` is negative before the turn's prompt, zero at it, and positive after it. */
function partsOf(item: ResponseItem, position: number, mode: Projection["mode"] | undefined): RequestPart[] {
  const [role, text] = [itemRole(item), itemText(item)];
  const whole = (source: Source): RequestPart[] => [{ source, role, text, item }];
  if (role === "developer" && parseBlock(text)) return whole("addition");
  if (["developer", "system", "additional_tools"].includes(role) || isCodexContext(item)) return whole("runtime");
  if (isEncryptedSummary(item) || (role === "user" && isNativeSummaryText(text))) return whole("native-summary");

  const projected = role === "user" ? parsePrompt(text) : undefined;
  const ownSource = position === 0 ? "prompt" : "thread";
  if (!projected) {
    if (mode !== "structured" || position >= 0) return whole(ownSource);
    return whole(isSummaryText(text) ? "engine-summary" : "assembly");
  }
  // A thread-bootstrap projection is made once and meant to stay. Any other earlier one is only left over.
  const isCurrent = position === 0 || mode === "thread-bootstrap";
  const sections = projected.sections.map((section): RequestPart => {
    const isSummary = section.role.endsWith("Summary") || isSummaryText(section.text);
    return { ...section, item, source: isCurrent ? (isSummary ? "engine-summary" : "assembly") : "stale" };
  });
  return [...sections, { source: ownSource, role, text: projected.rest, item }];
}

/** The parts of a turn's last request, if one was captured. */
export function turnPartsOf(recording: Recording, rootId: number): RequestPart[] | undefined {
  const request = lastRequestOf(recording, rootId);
  return request && dissect(request, projectionOf(recording, rootId)?.mode);
}
