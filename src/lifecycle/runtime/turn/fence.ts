import type { CompactResult } from "../../domain/engine/contract.ts";
import type { NativeCompaction } from "../../domain/turn/outcome.ts";
import { Serial } from "../../support/async.ts";
import { asCompactResult } from "./compact.ts";

/** `delegated`: the engine asked for it. */
type Compact = (delegated?: boolean) => Promise<NativeCompaction>;

const NO_PREFLIGHT: CompactResult = {
  ok: false,
  compacted: false,
  reason: "The runtime does not compact on request before or during a turn",
};

/** Keeps a session's turns and native compactions from overlapping, whoever asks for them. */
export class CompactionFence {
  readonly #compactions = new Serial();
  #holder?: "turn" | Compact;

  /** Resolves once no compaction is running. */
  opened(): Promise<void> {
    return this.#compactions.idle();
  }

  /** While a turn holds the thread, a request to compact is refused: waiting could be waiting for itself. */
  holdForTurn(): Disposable {
    return this.#hold("turn");
  }

  /** While a compaction holds the thread, every request shares its one native compaction. */
  holdForCompaction(compact: Compact): Disposable & { native: Compact } {
    let shared: Promise<NativeCompaction> | undefined;
    const native: Compact = (delegated) => (shared ??= this.#compactions.run(() => compact(delegated)));
    return { ...this.#hold(native), native };
  }

  /** An engine's `delegateCompactionToRuntime`. `standalone` runs when nothing holds the thread. */
  async delegate(standalone: () => Promise<CompactResult>): Promise<CompactResult> {
    if (this.#holder === "turn") return NO_PREFLIGHT;
    return this.#holder ? asCompactResult(await this.#holder(true)) : this.#compactions.run(standalone);
  }

  #hold(holder: "turn" | Compact): Disposable {
    const outer = this.#holder;
    this.#holder = holder;
    return { [Symbol.dispose]: () => void (this.#holder = outer) };
  }
}
