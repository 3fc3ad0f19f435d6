import type { ContextEngine } from "../../domain/engine/contract.ts";
import type { ScriptAction } from "../../domain/settings/script.ts";
import type { Recorder } from "../../recording/recorder.ts";
import type { EngineHost } from "../engines/engine-host.ts";
import type { Harness } from "../harness/harness.ts";
import type { Operator } from "../operator/operator.ts";
import type { PluginSet } from "../plugins/plugin-set.ts";
import type { SessionStore } from "../store/store.ts";
import type { CompactionFence } from "./fence.ts";
import type { Step } from "./stepper.ts";

/** What one turn or compaction works with. */
export interface TurnContext {
  store: SessionStore;
  recorder: Recorder;
  plugins: PluginSet;
  engineHost: EngineHost;
  /** Each of its calls is a step. */
  engine: ContextEngine;
  unsteppedEngine: ContextEngine;
  harness: Harness;
  fence: CompactionFence;
  operator: Operator;
  step: Step;
  signal: AbortSignal;
  script?: ScriptAction[];
  mask(error: string): string;
}
