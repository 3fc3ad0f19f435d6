import type { ShownFile } from "../analysis/worker/open-files.ts";
import type { Breakpoint } from "../domain/settings/choices.ts";
import type { Setup } from "../domain/settings/setup.ts";
import type { FileRequest } from "../formats/index/status.ts";
import type { PluginSource } from "../formats/plugin/source.ts";
import type { SessionStatus } from "../runtime/session/session.ts";
import type { Layout } from "./preferences.ts";
import type { ListedSession } from "./session-list.ts";

/** What the command line asked the window to open. */
export interface OpenRequest {
  setup?: Partial<Setup>;
  sessionId?: string;
  from?: string;
  file?: FileRequest;
}

export type RecentFile = FileRequest & { title: string };

export interface ApplicationState {
  sessions: ListedSession[];
  /** The session on show. */
  current?: SessionStatus;
  /** Present when what is on show is a file, in which nothing can run. */
  file?: ShownFile;
  /** The name of a file that is not ready to be shown yet. */
  opening?: string;
  recentFiles: RecentFile[];
  recentPlugins: string[];
  layouts: Record<string, Layout>;
  /** The usual or the chosen folders have a gateway. */
  hasGateway: boolean;
  /** What the launch opens is not known yet. */
  isLaunching: boolean;
  /** What went wrong in work that the page was not waiting for, such as the launch. */
  problem?: string;
  breakpoints: Breakpoint[];
  /** A plugin that waits for the user's consent. */
  untrusted?: PluginSource;
}

/** Stands in a notice for the user's own folders. */
export const HOME = "home";

/** Stands in a notice for the watch of an OpenClaw. */
export const WATCH = "watch";

/** A session or a file has changed. Its `revision` only goes up while the application runs. */
export interface ChangeNotice {
  conversation: string;
  revision: number;
}
