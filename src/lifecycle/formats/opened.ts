import type { ConversationSource } from "../domain/source.ts";
import type { Importer } from "./index/importer.ts";
import type { FileStatus } from "./index/status.ts";

export type CopiedHistory = ReturnType<Importer["history"]>;

/** A file of any format, as it was when it was opened or last read on. */
export interface OpenFile extends Disposable {
  readonly source: ConversationSource;
  readonly status: FileStatus;
  /** Whether `readOn` can catch up with a change to the file. If not, it has to be opened again. */
  readonly canReadOn: boolean;
  /** Whether something that it was read with has changed since. */
  readonly isBehind?: boolean;
  /** Only where the size and time of its path do not tell. */
  hasNews?(): Promise<boolean>;
  /** Reads for a moment. `status.progress` says whether more is left. */
  readOn(): Promise<void>;
  /** The history before a span or, by default, all of it. */
  history(before?: number): CopiedHistory;
}
