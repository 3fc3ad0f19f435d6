import type { Notification } from "./protocol.ts";

/**
 * Codex reports a thread's last token count again after a resume, and after a call that a steer cut short. Taken for
 * another call's, it would be paid for twice. Only the running total tells the two apart.
 */
export class RepeatedCounts {
  readonly #totals = new Map<string, number>();

  /** Takes every notification, in order. */
  isRepeat({ method, params }: Notification): boolean {
    if (method === "thread/closed") this.#totals.delete(params.threadId);
    if (method !== "thread/tokenUsage/updated") return false;
    const { total, last } = params.tokenUsage;
    const before = this.#totals.get(params.threadId);
    this.#totals.set(params.threadId, total.totalTokens);
    // One without input is no call's, and may still bring news of the model's window.
    return last.inputTokens > 0 && total.totalTokens === before;
  }
}
