import { randomUUID } from "node:crypto";
import type { Usage } from "../../../domain/engine/contract.ts";
import { messageItem } from "../../../domain/projection/items.ts";
import type { HistoryItem } from "../../../domain/requests/items.ts";
import type { ModelReply } from "./api.ts";

type Call = Extract<HistoryItem, { type: "function_call" }>;

/** Puts a reply together from the pieces in which it streams in. */
export class Answer {
  stopReason?: ModelReply["stopReason"];
  usage?: Usage;
  model?: string;
  readonly #onText: (text: string) => void;
  readonly #calls = new Map<number, Call>();
  #text = "";
  #thinking = "";

  constructor(onText: (text: string) => void) {
    this.#onText = onText;
  }

  say(text?: string | null): void {
    if (text) this.#onText((this.#text += text));
  }

  think(text?: string | null): void {
    this.#thinking += text ?? "";
  }

  /** Begins a tool call, or goes on with the one at `index`. Returns its id, which not every server gives. */
  call(piece: { id?: string; name?: string; arguments?: string }, index = this.#calls.size): string {
    const call = this.#calls.get(index) ?? {
      type: "function_call",
      call_id: piece.id || `call_${randomUUID()}`,
      name: "",
      arguments: "",
    };
    this.#calls.set(index, call);
    call.name ||= piece.name ?? "";
    call.arguments += piece.arguments ?? "";
    return call.call_id;
  }

  get reply(): ModelReply | undefined {
    const { stopReason, usage, model } = this;
    const items: HistoryItem[] = [];
    if (this.#thinking) items.push({ type: "reasoning", summary: [{ type: "summary_text", text: this.#thinking }] });
    if (this.#text) items.push(messageItem("assistant", this.#text));
    return stopReason && { items: [...items, ...this.#calls.values()], stopReason, usage, model };
  }
}

export const incomplete = (reason: string | undefined): Error => new Error(`The answer is incomplete: ${reason}`);
