import type { Setup } from "../../domain/settings/setup.ts";
import type { Message } from "../../domain/turn/chat.ts";
import { InputError } from "../../support/errors.ts";
import type { Inbox } from "../store/inbox.ts";

/** What a command rejects with when the user takes it back. */
export class Withdrawn extends InputError {}

export interface WaitingCommand {
  id: number;
  label: string;
}

interface Request {
  label: string;
  /** What the history shows of it, should Turnscope stop first. */
  text: string;
  change?: Partial<Setup>;
}

interface Host {
  inbox: Inbox;
  isBusy(): boolean;
  enqueue<T>(label: string, job: (signal: AbortSignal) => Promise<T>, withdrawal?: AbortSignal): Promise<T>;
  /** Takes it out of the inbox, once the recording has it. */
  clearFromInbox(kept: Message): void;
}

/** The commands and changes of settings that wait behind other work. Each is on disk, and can be taken back. */
export class WaitingCommands {
  readonly #host: Host;
  readonly #waiting = new Map<number, Request & { withdrawal: AbortController }>();

  constructor(host: Host) {
    this.#host = host;
  }

  get list(): WaitingCommand[] {
    return [...this.#waiting].map(([id, { label }]) => ({ id, label }));
  }

  /** What the waiting changes of settings come to. */
  get change(): Partial<Setup> {
    return Object.assign({}, ...this.#waiting.values().map(({ change }) => change)) as Partial<Setup>;
  }

  /** `job` records `sentAt`, by which a recovery knows that it ran. */
  async run<T>(request: Request, job: (signal: AbortSignal, sentAt?: number) => Promise<T>): Promise<T> {
    const host = this.#host;
    if (!host.isBusy()) return host.enqueue(request.label, job);
    const kept = host.inbox.accept({ text: request.text, images: [], isCommand: true });
    const withdrawal = new AbortController();
    withdrawal.signal.addEventListener("abort", () => host.clearFromInbox(kept));
    this.#waiting.set(kept.sentAt, { ...request, withdrawal });
    const begin = (signal: AbortSignal): Promise<T> => {
      this.#waiting.delete(kept.sentAt);
      return job(signal, kept.sentAt).finally(() => host.clearFromInbox(kept));
    };
    return host.enqueue(request.label, begin, withdrawal.signal).finally(() => this.#waiting.delete(kept.sentAt));
  }

  withdraw(id: number): void {
    const waiting = this.#waiting.get(id);
    if (!waiting) throw new InputError("That is no longer waiting, so it cannot be taken back");
    this.#waiting.delete(id);
    waiting.withdrawal.abort(new Withdrawn(`${waiting.label} was taken back`));
  }
}
