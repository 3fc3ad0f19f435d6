import type { ChangeNotice } from "../lifecycle/app/state.ts";
import type { Notice } from "../lifecycle/app/watching.ts";

export const CALL_CHANNEL = "turnscope:call";
export const PARSED_CHANNEL = "turnscope:parsed";
export const CHANGED_CHANNEL = "turnscope:changed";
export const MENU_CHANNEL = "turnscope:menu";
export const NOTICE_CHANNEL = "turnscope:notice";

/** All that a window or a tab can do beyond its page. `contract.ts` gives the calls their types. */
export interface Bridge {
  /** Resolves with a `Reply` as JSON, which crosses the bridge several times faster than an object. */
  call(method: string, request: unknown): Promise<string>;
  /** The application's state may have changed, and the conversations that are named have. */
  onChanged(listener: (notices: ChangeNotice[]) => void): void;
  /** The user chose one of the items that `setMenu` was given. */
  onMenu(listener: (id: string) => void): void;
  /** The user clicked a notification. */
  onNoticeClicked(listener: (notice: Notice) => void): void;
  /** Of a `File` that was dropped on the window; empty when it is not on disk. */
  pathOf(file: File): string;
}

/** Errors are data, because Electron mangles a thrown one. */
export type Reply<T> = { value: T } | { error: string };
