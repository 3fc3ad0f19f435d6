import { Serial } from "../../support/async.ts";

/** The running turn's side of steering. */
export interface SteerInlet<Message> {
  /** From now on the turn can be steered. `send` resolves with whether the runtime accepted the messages. */
  open(send: (messages: Message[]) => Promise<boolean>): void;
  /** The model has been given the oldest batch that it had not. */
  confirm(): void;
}

/**
 * Offers waiting messages to one turn. Accepted is not yet taken: a turn that is interrupted drops what it had not
 * got to. After one refusal nothing more is offered, so that no message overtakes the refused one.
 */
export class Steering<Message> implements SteerInlet<Message> {
  /** The messages that the model was given. They are always the first of those waiting. */
  readonly taken = new Set<Message>();
  readonly #waitingAfter: (offered: number) => Message[];
  readonly #onTaken: () => void;
  readonly #opened = Promise.withResolvers<(messages: Message[]) => Promise<boolean>>();
  readonly #offers = new Serial();
  readonly #unconfirmed: Message[][] = [];
  #quietWindow?: NodeJS.Timeout;
  #closed = false;

  constructor(waitingAfter: (offered: number) => Message[], onTaken: () => void) {
    this.#waitingAfter = waitingAfter;
    this.#onTaken = onTaken;
  }

  open(send: (messages: Message[]) => Promise<boolean>): void {
    this.#opened.resolve(send);
  }

  confirm(): void {
    for (const message of this.#unconfirmed.shift() ?? []) this.taken.add(message);
    this.#onTaken();
  }

  /** Starts the quiet window again. */
  offerAfter(ms: number): void {
    clearTimeout(this.#quietWindow);
    this.#quietWindow = setTimeout(() => void this.#offers.run(() => this.#offer()), ms);
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#quietWindow);
  }

  async #offer(): Promise<void> {
    const send = await this.#opened.promise;
    const batch = this.#closed ? [] : this.#waitingAfter(this.taken.size + this.#unconfirmed.flat().length);
    if (batch.length === 0) return;
    this.#unconfirmed.push(batch);
    if (!(await send(batch))) this.close();
  }
}
