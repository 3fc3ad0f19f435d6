import type { ChangeNotice } from "../lifecycle/app/state.ts";
import type { Notice } from "../lifecycle/app/watching.ts";
// What a browser's tab and the server say to each other, each message as JSON.

export const SOCKET_PATH = "/socket";
/** The server speaks at least this often, so that a tunnel that has died in silence is noticed. */
export const BEAT_MS = 4000;
/** A code that a socket can be closed with. */
export const TOO_MANY_TABS = 4000;
/** Enough for all the images that one message may have. */
export const MAX_MESSAGE_BYTES = 96 * 1024 * 1024;

/**
 * A call keeps its `id` when it is sent again after a dropped connection, and the server keeps its answer until the
 * tab has `received` that. So each call takes effect once.
 */
export type FromTab = { id: number; method: string; request?: unknown } | { received: number };

export type FromServer =
  | { type: "hello"; isNew: boolean }
  | { type: "beat" }
  | { type: "answer"; id: number; reply: string }
  | { type: "changed"; notices: ChangeNotice[] }
  | { type: "notice"; notice: Notice }
  | { type: "download"; url: string };
