import { toolUseOf } from "./items.ts";
import type { Notification } from "./protocol.ts";

const SIGN_OF_LIFE = /^(?:item|turn|hook)\/|^thread\/tokenUsage\//;

/**
 * Aborts when a turn has waited too long for the model. Codex's own limit starts only once the headers have come,
 * and with its sign-in it reconnects for ever. Time in which a tool, a hook or the operator is at work does not count.
 */
export class Silence {
  readonly #abort = new AbortController();
  readonly #limitMs: number;
  readonly #lastBusyAt: () => Promise<number | undefined>;
  readonly #waits = new Set<unknown>();
  readonly #toolItems = new Set<string>();
  #heardAt = Date.now();
  #timer?: NodeJS.Timeout;

  /** `lastBusyAt` asks the trace, since some tools have no item, and a command's item can outlast its call. */
  constructor(limitMs: number, lastBusyAt: () => Promise<number | undefined>) {
    this.#limitMs = limitMs;
    this.#lastBusyAt = lastBusyAt;
    this.#checkIn(limitMs);
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  observe({ method, params }: Notification): void {
    if (SIGN_OF_LIFE.test(method)) this.#heardAt = Date.now();
    if (method === "hook/started") this.#waits.add(params.run.id);
    if (method === "hook/completed") this.#waits.delete(params.run.id);
    if (method === "item/started" && toolUseOf(params.item)) this.#toolItems.add(params.item.id);
    if (method === "item/completed") this.#toolItems.delete(params.item.id);
  }

  /** For what Codex has asked of us. */
  async during<T>(answer: Promise<T>): Promise<T> {
    this.#waits.add(answer);
    try {
      return await answer;
    } finally {
      this.#waits.delete(answer);
      this.#heardAt = Date.now();
    }
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #checkIn(ms: number): void {
    this.#timer = setTimeout(() => void this.#check(), ms);
  }

  async #check(): Promise<void> {
    const lastBusyAt = await this.#lastBusyAt();
    if (!this.#timer) return;
    const isBusy = this.#waits.size > 0 || (lastBusyAt === undefined && this.#toolItems.size > 0);
    const left = this.#limitMs - (isBusy ? 0 : Date.now() - Math.max(this.#heardAt, lastBusyAt ?? 0));
    if (left > 0) this.#checkIn(left);
    else this.#abort.abort();
  }
}
