import type { ShownFile } from "../analysis/worker/open-files.ts";
import type { Breakpoint } from "../domain/settings/choices.ts";
import type { Setup } from "../domain/settings/setup.ts";
import type { FileRequest } from "../formats/index/status.ts";
import type { PluginSource } from "../formats/plugin/source.ts";
import type { SessionStatus } from "../runtime/session/session.ts";
import type { SessionListing } from "../runtime/store/store.ts";
import type { Layout } from "./preferences.ts";

/** What the command line asked the window to open. */
export interface OpenRequest {
  setup?: Partial<Setup>;
  sessionId?: string;
  from?: string;
  file?: FileRequest;
}

export type RecentFile = FileRequest & { title: string };

export interface ComparisonProgress {
  label: string;
  done: number;
  total: number;
}

export interface ApplicationState {
  sessions: SessionListing[];
  /** The session on show. */
  current?: SessionStatus;
  /** Present when what is on show is a file, in which nothing can run. */
  file?: ShownFile;
  /** The name of a file that is not ready to be shown yet. */
  opening?: string;
  recentFiles: RecentFile[];
  layouts: Record<string, Layout>;
  /** What the launch opens is not known yet. */
  isLaunching: boolean;
  /** Why the launch did not open what it was asked to. */
  problem?: string;
  breakpoints: Breakpoint[];
  /** A plugin that waits for the user's consent. */
  untrusted?: PluginSource;
  comparing?: ComparisonProgress;
}

/** Stands in a notice for the window's scan. */
export const HEALTH = "health";

/** A session or a file has changed. Its `revision` only goes up while the application runs. */
export interface ChangeNotice {
  conversation: string;
  revision: number;
}
