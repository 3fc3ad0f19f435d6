import { TraceReader } from "../../../formats/codex/trace/reader.ts";

export interface TraceFolder {
  /** Where Codex writes its traces. Absent when its disk is out of reach. */
  readonly traceRoot?: string;
  /** Removes one part of the traces or, by default, all of them. Those of a remote server are its owner's. */
  removeTraces(path?: string): Promise<void>;
}

/** The traces of one app-server. They hold requests unmasked, so each part goes as soon as it can. */
export class Traces {
  readonly #transport: TraceFolder;
  /** By folder. A thread that is resumed before Codex unloads it goes on with the same trace, and the same chain. */
  readonly #open = new Map<string, { threadId: string; reader: TraceReader; isSpent: boolean }>();

  constructor(transport: TraceFolder) {
    this.#transport = transport;
  }

  async open(threadId: string): Promise<TraceReader> {
    const { traceRoot } = this.#transport;
    if (!traceRoot) throw new Error("the app-server is remote, and its trace is on its own machine");
    const found = await TraceReader.find(traceRoot, threadId);
    const reader = this.#open.get(found.dir)?.reader ?? new TraceReader(threadId, found);
    this.#open.set(found.dir, { threadId, reader, isSpent: false });
    return reader;
  }

  removeSpentFiles(reader: TraceReader): void {
    for (const file of reader.payloads.takeSpentFiles()) void this.#transport.removeTraces(file);
  }

  /** All of the thread's trace has been recorded. Codex may write to it until it unloads the thread, a minute later. */
  release(threadId: string): void {
    for (const trace of this.#open.values()) if (trace.threadId === threadId) trace.isSpent = true;
  }

  async removeReleased(threadId: string | undefined): Promise<void> {
    const spent = [...this.#open].filter(([, trace]) => trace.threadId === threadId && trace.isSpent);
    for (const [dir] of spent) this.#open.delete(dir);
    await Promise.all(spent.map(([dir]) => this.#transport.removeTraces(dir)));
  }
}
