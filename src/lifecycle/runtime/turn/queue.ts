import { MAX_INPUT_CHARS } from "../../domain/projection/limits.ts";
import type { QueueMode } from "../../domain/settings/choices.ts";
import { InputError } from "../../support/errors.ts";
import { Steering, type SteerInlet } from "./steering.ts";

const MAX_WAITING = 100;
/** What stands between collected messages in their one prompt. */
export const MESSAGE_GAP = "\n\n";

export interface QueueHost<Message, Result> {
  settings(): { queueMode: QueueMode; queueDebounceMs: number };
  runTurn(messages: Message[], signal: AbortSignal, inlet: SteerInlet<Message>): Promise<Result>;
  onChange(): void;
}

interface Waiting {
  label: string;
  reject(error: unknown): void;
}
type WaitingJob = Waiting & { run(signal: AbortSignal): Promise<void> };
type WaitingMessage<Message, Result> = Waiting & { message: Message; resolve(result: Result): void };

/**
 * Runs a session's work one piece at a time, in order of arrival. A message leaves the queue only when a turn has
 * taken it, as its prompt or by steering, which is why none is lost or sent twice.
 */
export class SessionQueue<Message extends { text: string }, Result> {
  readonly #host: QueueHost<Message, Result>;
  #waiting: (WaitingJob | WaitingMessage<Message, Result>)[] = [];
  #running?: { label: string; abort: AbortController; steering?: Steering<Message> };
  #draining?: Promise<void>;
  #closed = false;

  constructor(host: QueueHost<Message, Result>) {
    this.#host = host;
  }

  /** What is running, then what waits behind it. */
  get labels(): string[] {
    const steering = this.#running?.steering;
    const waiting = this.#waiting.filter((entry) => !("message" in entry && steering?.taken.has(entry.message)));
    return [...(this.#running ? [this.#running] : []), ...waiting].map(({ label }) => label);
  }

  /** Aborting `withdrawal` takes a job that has not begun out of the queue, and rejects with the reason. */
  run<T>(label: string, job: (signal: AbortSignal) => Promise<T>, withdrawal?: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      const entry: WaitingJob = { label, reject, run: async (signal) => resolve(await job(signal)) };
      withdrawal?.addEventListener("abort", () => {
        if (!this.#waiting.includes(entry)) return;
        this.#waiting = this.#waiting.filter((each) => each !== entry);
        reject(withdrawal.reason);
        this.#host.onChange();
      });
      this.#add(entry);
    });
  }

  /** Resolves with the result of the turn that took the message, which others may share. */
  send(label: string, message: Message): Promise<Result> {
    return new Promise((resolve, reject) => {
      const steering = this.#running?.steering;
      this.#add({ label, message, resolve, reject });
      const { queueMode, queueDebounceMs } = this.#host.settings();
      if (queueMode === "steer") steering?.offerAfter(queueDebounceMs);
    });
  }

  /** Interrupts what is running. What waits behind it still runs. */
  stop(): void {
    this.#running?.abort.abort();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.stop();
    await this.#draining;
  }

  requireRoom(): void {
    if (this.#closed) throw new InputError("The session is closed");
    if (this.#waiting.length >= MAX_WAITING) throw new InputError(`${MAX_WAITING} messages are already waiting`);
  }

  #add(entry: WaitingJob | WaitingMessage<Message, Result>): void {
    this.requireRoom();
    this.#waiting.push(entry);
    this.#draining ??= this.#drain();
    this.#host.onChange();
  }

  async #drain(): Promise<void> {
    for (let next = this.#waiting[0]; next && !this.#closed; next = this.#waiting[0]) {
      const collects = "message" in next && this.#host.settings().queueMode === "collect";
      const batch = this.#waiting.splice(0, (collects && this.#nextMessages().length) || 1);
      const running = (this.#running = { label: next.label, abort: new AbortController() });
      if ("run" in next) await next.run(running.abort.signal).catch(next.reject);
      else
        await this.#runTurn(
          batch.filter((entry) => "message" in entry),
          running,
        );
      this.#running = undefined;
      this.#host.onChange();
    }
    for (const { reject } of this.#waiting.splice(0))
      reject(new InputError("The session was closed before this could run"));
    this.#draining = undefined;
  }

  async #runTurn(
    batch: WaitingMessage<Message, Result>[],
    running: { abort: AbortController; steering?: Steering<Message> },
  ): Promise<void> {
    const messages = batch.map(({ message }) => message);
    const steering = new Steering<Message>(
      (offered) => this.#nextMessages(offered),
      () => this.#host.onChange(),
    );
    running.steering = steering;
    const [outcome] = await Promise.allSettled([this.#host.runTurn(messages, running.abort.signal, steering)]);
    steering.close();

    const steered = this.#waiting.splice(0, steering.taken.size).filter((entry) => "message" in entry);
    for (const { resolve, reject } of [...batch, ...steered]) {
      if (outcome.status === "fulfilled") resolve(outcome.value);
      else reject(outcome.reason);
    }
  }

  /** The run of messages after the first `skipped`, as far as it fits in one input. None may overtake a command. */
  #nextMessages(skipped = 0): Message[] {
    const messages: Message[] = [];
    let room = MAX_INPUT_CHARS;
    for (const entry of this.#waiting.slice(skipped)) {
      if (!("message" in entry) || entry.message.text.length > room) break;
      messages.push(entry.message);
      room -= entry.message.text.length + MESSAGE_GAP.length;
    }
    return messages;
  }
}
