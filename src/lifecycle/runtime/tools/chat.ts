import { imagesOf, textOf, type AgentMessage } from "../../domain/engine/messages.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { TurnResult } from "../../domain/spans.ts";
import { ALL_QUIET, type ChatMessage } from "../../domain/turn/chat.ts";
import type { TurnOutcome } from "../../domain/turn/outcome.ts";
import { InputError } from "../../support/errors.ts";

type Delivered = Pick<TurnResult, "reply" | "privateText" | "heartbeat">;

function finalTextOf(messages: AgentMessage[]): string {
  const last = messages.findLast((message) => message.role === "assistant" && textOf(message) !== "");
  return last ? textOf(last) : "";
}

/** The chat channel for one turn: decides which of the agent's words the user is sent. */
export class Chat {
  readonly #record: (message: ChatMessage) => void;
  readonly #mode: Setup["visibleReplies"] | "heartbeat";
  readonly #sent: string[] = [];
  #heartbeatAnswered = false;
  #hasMedia = false;

  constructor(mode: Setup["visibleReplies"] | "heartbeat", record: (message: ChatMessage) => void) {
    this.#mode = mode;
    this.#record = record;
  }

  add(message: ChatMessage): void {
    this.#record(message);
    if (message.via === "media") this.#hasMedia = true;
    if (message.via === "message" || message.via === "notification") this.#sent.push(message.text ?? "");
  }

  addSteered(message: AgentMessage): void {
    this.add({ via: "steer", text: textOf(message), images: imagesOf(message), sentAt: message.timestamp });
  }

  respondToHeartbeat(notification: string | undefined): void {
    if (this.#mode !== "heartbeat") throw new InputError("This turn is not a heartbeat");
    if (this.#heartbeatAnswered) throw new InputError("This heartbeat already has its outcome");
    this.#heartbeatAnswered = true;
    if (notification) this.add({ via: "notification", text: notification });
  }

  /** A runtime calls a turn completed even when the model said nothing, to the chat or in private. */
  requireAnswer(outcome: TurnOutcome): TurnOutcome {
    const { status, yielded, replayed, messages } = outcome;
    const usedChat = this.#sent.length > 0 || this.#heartbeatAnswered || this.#hasMedia;
    if (status !== "completed" || yielded || replayed || usedChat || finalTextOf(messages).trim() !== "")
      return outcome;
    return { ...outcome, status: "failed", error: "The model's response was empty" };
  }

  /** Delivers the turn's final text, or keeps it private. */
  finish({ messages, status }: TurnOutcome): Delivered {
    const text = finalTextOf(messages);
    if (this.#mode === "automatic") {
      if (text) this.add({ via: "final", text });
      return { reply: text };
    }

    const isHeartbeat = this.#mode === "heartbeat";
    const isAlert = isHeartbeat && !this.#heartbeatAnswered && status === "completed" && !text.includes(ALL_QUIET);
    if (text) this.add(isAlert ? { via: "notification", text } : { via: "final", text, private: true });
    return {
      reply: this.#sent.filter(Boolean).join("\n\n"),
      privateText: isAlert ? undefined : text || undefined,
      heartbeat: isHeartbeat ? (this.#sent.length > 0 ? "notified" : "silent") : undefined,
    };
  }
}
