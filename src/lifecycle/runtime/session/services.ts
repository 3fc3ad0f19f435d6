import type { Recordings } from "../../analysis/worker/client.ts";
import type { CodexPool } from "../harness/codex/pool.ts";
import type { OfflineModel } from "../offline-model/offline-model.ts";
import type { PluginSource } from "../plugins/source.ts";

export interface FrontEnd {
  /** It has a window to keep smooth, so Codex gives way to it. */
  draws?: boolean;
  /** Asked before a plugin's code runs. Without it, naming a plugin counts as consent. */
  confirmPlugin?(plugin: PluginSource): Promise<boolean>;
  /** Whether saving a plugin's source reloads it. */
  watchPlugins?: boolean;
  /** Something that the user must know, for a front end that does not show the timeline. */
  onWarning?(message: string): void;
  /** A session's recording or status has changed. */
  onChange?(sessionId: string): void;
}

/** What all the sessions of one process share. */
export interface SharedServices {
  home: string;
  codexHome: string;
  cacheDir: string;
  codexPool: CodexPool;
  offlineModel: OfflineModel;
  recordings: Recordings;
  frontEnd: FrontEnd;
}
