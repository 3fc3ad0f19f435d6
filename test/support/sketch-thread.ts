import { kindOfItem } from "../../src/lifecycle/domain/codex/conventions.ts";
import type { AgentMessage } from "../../src/lifecycle/domain/engine/messages.ts";
import { messageItem, projectAsItems } from "../../src/lifecycle/domain/projection/items.ts";
import { contentsAfter, type ThreadContents } from "../../src/lifecycle/domain/projection/plan.ts";
import { itemRole, type HistoryItem } from "../../src/lifecycle/domain/requests/items.ts";
import type { PreparedTurn } from "../../src/lifecycle/domain/turn/prepared.ts";
import { NO_BLOCKS, turnInstructions } from "../../src/lifecycle/runtime/harness/codex/instructions.ts";

export const RUNTIME_INSTRUCTIONS = "You are running inside OpenClaw.";
const SUMMARY_PREAMBLE = "Another language model started to solve this problem.\n";

/** What Codex holds of a sketched conversation. It only grows, until it is compacted. */
export class SketchThread {
  readonly id: string;
  contents!: ThreadContents;
  #items: HistoryItem[] = [messageItem("developer", RUNTIME_INSTRUCTIONS)];
  #sent = NO_BLOCKS;

  constructor(id: string) {
    this.id = id;
  }

  /** Takes in a turn's projection, new instructions and prompt, and returns the request for it. */
  request({ projection, instructions, promptText, tools }: PreparedTurn) {
    const { additionalContext, sent } = turnInstructions(instructions, this.#sent, {});
    const blocks = Object.entries(additionalContext!).flatMap(([tag, { value }]: any) => {
      const block = messageItem("developer", `<${tag}>${value}</${tag}>`.toWellFormed());
      const newest = this.#items.findLast((item) => JSON.stringify(item).includes(`<${tag}>`));
      return JSON.stringify(newest) === JSON.stringify(block) ? [] : [block];
    });
    [this.contents, this.#sent] = [projection.contents, sent];
    this.#items = [...this.#items, ...projection.items, ...blocks, messageItem("user", promptText.toWellFormed())];
    return {
      instructions: "You are Codex.",
      tools: tools.map((tool) => ({ type: "function", ...tool })),
      input: this.#items,
      prompt_cache_key: this.id,
    };
  }

  answer(prompt: AgentMessage, replies: AgentMessage[]) {
    this.#items = [...this.#items, ...projectAsItems(replies).items];
    this.contents = contentsAfter(this.contents, [prompt, ...replies]);
  }

  /** Codex keeps what is in the user's role, and puts a summary in place of the rest. */
  compact(summary: string) {
    const before = this.#items;
    const prompts = before.filter((item) => itemRole(item) === "user" && kindOfItem(item) === "conversation");
    this.#items = [before[0], ...prompts, messageItem("user", SUMMARY_PREAMBLE + summary)];
    return {
      ok: true,
      compacted: true,
      threadId: this.id,
      details: { backend: "codex-app-server", ownsCompaction: false },
      change: { before, after: this.#items, summary },
    };
  }
}
