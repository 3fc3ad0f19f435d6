import { COLLABORATION_TAG, parseBlock, textInBlocks, WITHDRAWN } from "../../domain/codex/instruction-blocks.ts";
import type { InstructionPart } from "../../domain/turn/prepared.ts";
import type { Entry } from "../conversation/conversation.ts";
import { bodyOf } from "../conversation/steps.ts";
import { instructingIn, segmentsOf } from "./segments.ts";

export interface InstructionView {
  source: InstructionPart["source"] | "codex" | "earlier";
  text: string;
  /** `unknown`: no request was captured. */
  delivery: "delivered" | "missing" | "unknown" | "replaced" | "withdrawn";
}

export const INSTRUCTION_SOURCES: Record<InstructionView["source"], string> = {
  runtime: "OpenClaw runtime",
  delivery: "visible replies",
  profile: "workspace profile",
  skills: "skills catalog",
  memory: "memory pointer",
  heartbeat: "heartbeat guidance",
  engine: "systemPromptAddition",
  "hook-prepend": "prependSystemContext",
  "hook-replace": "hook's systemPrompt",
  "hook-append": "appendSystemContext",
  earlier: "an earlier turn",
  codex: "Codex",
};

/** Each part of a turn's instructions, and whether the captured request really holds it. */
export function instructionsOf(entry: Entry): InstructionView[] {
  const parts = entry.prepared?.instructions ?? [];
  const request = bodyOf(entry.requests.at(-1));
  if (!request) return parts.map((part) => ({ ...part, delivery: "unknown" }));

  const sent = instructingIn(segmentsOf(request)).flatMap(({ segment: { role, text } }) =>
    role === "developer" ? text : [],
  );
  const blocks = sent.map(parseBlock).filter((block) => block !== undefined);
  const newest = new Map(blocks.map((block) => [block.tag, block]));
  const isDelivered = ({ source, text: written }: InstructionPart): boolean => {
    const text = written.toWellFormed();
    if (request.instructions?.includes(text) || newest.get(COLLABORATION_TAG)?.value.includes(text)) return true;
    return source === "runtime" ? sent.includes(text) : textInBlocks(source, (tag) => newest.get(tag)?.value) === text;
  };

  const ours = parts.map((part): InstructionView => ({
    ...part,
    delivery: isDelivered(part) ? "delivered" : "missing",
  }));
  const earlier = blocks
    .filter((block) => newest.get(block.tag) !== block && block.value !== WITHDRAWN)
    .map(({ tag, value }): InstructionView => ({
      source: "earlier",
      text: value,
      delivery: newest.get(tag)?.value === WITHDRAWN ? "withdrawn" : "replaced",
    }));
  const codex = sent
    .filter((text) => !parseBlock(text) && !parts.some((part) => part.text === text))
    .map((text): InstructionView => ({ source: "codex", text, delivery: "delivered" }));
  return [...ours, ...earlier, ...codex];
}
