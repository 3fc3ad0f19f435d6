import type { AnalysisClient } from "../../analysis/worker/client.ts";
import type { CodexPool } from "../harness/codex/pool.ts";
import type { OfflineModel } from "../offline-model/offline-model.ts";
import type { PluginHost, PluginPolicy } from "../plugins/plugin-host.ts";

export interface FrontEnd extends PluginPolicy {
  /** It has a window to keep smooth, so Codex gives way to it. */
  hasWindow?: boolean;
  /** Something that the user must know, for a front end that does not show the timeline. */
  onWarning?(message: string): void;
  /** A session's recording or status has changed. */
  onChange?(sessionId: string): void;
}

/** What all the sessions of one process share. */
export interface SharedServices extends PluginHost {
  home: string;
  codexPool: CodexPool;
  offlineModel: Pick<OfflineModel, keyof OfflineModel>;
  recordings: AnalysisClient;
  frontEnd: FrontEnd;
}

/** A runner is handed its recorder. */
export type RunnerServices = Omit<SharedServices, "recordings">;
