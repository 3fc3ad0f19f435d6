import type { CompactResult } from "../engine/contract.ts";
import type { NativeCompaction } from "../harness/harness.ts";
import { Serial } from "../support/async.ts";
import { asCompactResult } from "./compact.ts";

const NO_PREFLIGHT: CompactResult = {
  ok: false,
  compacted: false,
  reason: "The runtime does not compact on request before or during a turn",
};

/** Keeps a session's turns and native compactions from overlapping, whoever asks for them. */
export class CompactionFence {
  readonly #compactions = new Serial();
  #holder?: "turn" | (() => Promise<NativeCompaction>);

  /** Resolves once no compaction is running. */
  opened(): Promise<void> {
    return this.#compactions.idle();
  }

  /** While a turn holds the thread, a request to compact is refused: waiting could be waiting for itself. */
  holdForTurn(): Disposable {
    return this.#hold("turn");
  }

  /** While `/compact` holds the thread, every request shares its one native compaction. */
  holdForCompaction(compact: () => Promise<NativeCompaction>): Disposable & { native(): Promise<NativeCompaction> } {
    let shared: Promise<NativeCompaction> | undefined;
    const native = (): Promise<NativeCompaction> => (shared ??= this.#compactions.run(compact));
    return { ...this.#hold(native), native };
  }

  /** An engine's `delegateCompactionToRuntime`. `standalone` runs when nothing holds the thread. */
  async delegate(standalone: () => Promise<CompactResult>): Promise<CompactResult> {
    if (this.#holder === "turn") return NO_PREFLIGHT;
    return this.#holder ? asCompactResult(await this.#holder()) : this.#compactions.run(standalone);
  }

  #hold(holder: "turn" | (() => Promise<NativeCompaction>)): Disposable {
    this.#holder = holder;
    return { [Symbol.dispose]: () => void (this.#holder = undefined) };
  }
}
