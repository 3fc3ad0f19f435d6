import { isSecretName, MASK } from "../../support/credentials.ts";
import { masked, maskedPart } from "../../support/secrets.ts";

/** Masks a session before any engine or model sees it. Each credential gets a number, so that a pin can follow one. */
export class StandIns {
  readonly #numbers = new Map<string, number>();
  readonly #standIn = (secret: string): string => {
    if (secret === MASK) return MASK;
    if (!this.#numbers.has(secret)) this.#numbers.set(secret, this.#numbers.size + 1);
    return MASK.replace("]", `-${this.#numbers.get(secret)}]`);
  };

  mask<T extends object>(data: T): T {
    return masked(data, this.#standIn);
  }

  /** How a text of `data` reads once that is masked. Undefined if it is not there. */
  spellingOf(wanted: string, data: unknown, key = ""): string | undefined {
    if (typeof data === "string") {
      const at = data.indexOf(wanted);
      if (at < 0) return undefined;
      return isSecretName(key) ? this.#standIn(data) : maskedPart(data, [at, at + wanted.length], this.#standIn);
    }
    return Object.entries(data ?? {})
      .values()
      .map(([name, item]) => this.spellingOf(wanted, item, name))
      .find((spelling) => spelling !== undefined);
  }
}

export const unnumbered = (text: string): string => text.replace(/\[credential-\d+\]/g, MASK);
