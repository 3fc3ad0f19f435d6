import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isMap } from "node:util/types";
import { learnSecrets } from "../lifecycle/formats/openclaw/config-secrets.ts";
import {
  HEARTBEAT_MS,
  placesIn,
  RECORDER_EDITION,
  SPOOL_VERSION,
  type RecorderStatus,
} from "../lifecycle/formats/spool/records.ts";
import { EngineWrapper, type Registration } from "./engines.ts";
import { ModelCalls } from "./model-calls.ts";
import { pick, Run } from "./runs.ts";
import { DEFAULT_CAPS, Spool, type Caps } from "./spool.ts";

/** The part of OpenClaw's plugin API that is used. */
export interface PluginApi {
  config?: unknown;
  pluginConfig?: Partial<Caps>;
  logger: { warn(message: string): void };
  on(hook: string, handler: (event: unknown, context: unknown) => void): void;
}

/** Has the engines as `contextEngines`, and the plugins that they came from as `plugins`. */
export type Registry = { contextEngines?: unknown; plugins?: { id: string; rootDir?: string }[] } | undefined;

/** What is kept of each hook. OpenClaw copies a history for whoever listens, so these are only for want of the engines. */
const FALLBACK_HOOKS = {
  llm_input: ["provider", "model", "systemPrompt", "prompt"],
  llm_output: ["provider", "model", "assistantTexts", "usage"],
  agent_end: ["success", "error", "durationMs"],
  before_compaction: ["messageCount", "tokenCount"],
  after_compaction: ["messageCount", "tokenCount", "compactedCount"],
};
/** Each comes before a turn's engine is made, and so finds one that was reloaded. */
const EARLY_HOOKS = ["message_received", "session_start"];
/** No hook announces a reload, nor comes before a heartbeat's engine is made. */
const ATTACH_MS = 500;
/** A run makes its engine, and then calls its model within this. */
const MADE_WITHIN_MS = 10 * 60_000;
const MAX_RUNS = 10_000;

/** One for a process, however often OpenClaw loads the plugin. It only listens: every hook answers nothing. */
export class GatewayRecorder {
  readonly #statusFile: string;
  readonly #spool: Spool;
  readonly #wrapper: EngineWrapper;
  readonly #modelCalls: ModelCalls;
  readonly #engines: RecorderStatus["engines"] = {};
  readonly #runs = new Set<unknown>();
  #mode: RecorderStatus["mode"] = "hooks";
  #timers: NodeJS.Timeout[] = [];
  #isMissingRuns = false;

  constructor(stateDir: string) {
    const { spool, status } = placesIn(stateDir);
    this.#statusFile = status;
    this.#spool = new Spool(spool);
    this.#modelCalls = new ModelCalls(this.#spool);
    this.#wrapper = new EngineWrapper(this.#spool, this.#modelCalls);
  }

  register(api: PluginApi, registries: () => Registry[]): void {
    const attach = (): boolean =>
      this.#spool.quietly(() => registries().map((registry) => this.#attach(registry)))?.includes(true) ?? false;
    const on = (hook: string, work: (event: unknown, context: unknown) => unknown): void =>
      api.on(hook, (event, context) => void this.#spool.quietly(() => work(event, context)));
    const record = (name: string, fields: string[]): void =>
      on(name, (event, context) => {
        new Run(this.#spool).start("hook", { name, event: pick(event, fields) }, context)({ output: undefined });
      });

    this.#spool.caps = { ...DEFAULT_CAPS, ...api.pluginConfig };
    this.#spool.quietly(() => learnSecrets(api.config));
    if (!attach()) for (const [name, fields] of Object.entries(FALLBACK_HOOKS)) record(name, fields);
    record("before_reset", ["reason"]);
    for (const hook of EARLY_HOOKS) on(hook, attach);
    on("model_call_started", (event, context) => {
      this.#modelCalls.onStarted(event, context);
      this.#noteRun(pick(event, ["runId"]).runId);
    });
    on("model_call_ended", (event) => this.#modelCalls.onEnded(event));
    on("gateway_start", () => {
      this.#modelCalls.listen();
      if (!attach()) api.logger.warn("This OpenClaw keeps its engines out of reach, so only hooks are recorded.");
      for (const timer of this.#timers) clearInterval(timer);
      this.#timers = [setInterval(() => this.#beat(), HEARTBEAT_MS).unref(), setInterval(attach, ATTACH_MS).unref()];
      this.#beat();
    });
    on("gateway_stop", () => {
      this.#modelCalls.stop();
      for (const timer of this.#timers) clearInterval(timer);
      this.#writeStatus("stopped");
    });
  }

  #attach(registry: Registry): boolean {
    const engines = registry?.contextEngines;
    if (!isMap(engines)) return false;
    const registered = [...(engines as Map<string, Registration>)];
    if (registered.some(([, each]) => typeof each.factory !== "function")) return false;
    for (const [id, registration] of registered) {
      this.#wrapper.attach(id, registration);
      const plugin = registry?.plugins?.find((each) => `plugin:${each.id}` === registration.owner);
      if (plugin?.rootDir) this.#engines[id] = plugin.rootDir;
    }
    this.#mode = "engines";
    return true;
  }

  /** That the factories are wrapped proves nothing, until OpenClaw calls one for a run. */
  #noteRun(id: unknown): void {
    if (this.#runs.size > MAX_RUNS) this.#runs.clear();
    if (!this.#runs.has(id)) this.#isMissingRuns = Date.now() - this.#wrapper.madeAt > MADE_WITHIN_MS;
    this.#runs.add(id);
  }

  #beat(): void {
    this.#spool.quietly(() => this.#spool.prune());
    this.#spool.quietly(() => this.#writeStatus(this.#mode));
  }

  #writeStatus(mode: RecorderStatus["mode"]): void {
    const { lost, lastFault, recordedAt } = this.#spool;
    const traceRoot = process.env.CODEX_ROLLOUT_TRACE_ROOT || undefined;
    const status: RecorderStatus = {
      version: SPOOL_VERSION,
      mode,
      engines: this.#engines,
      traceRoot,
      bypass: this.#wrapper.bypass,
      edition: RECORDER_EDITION,
      recordedAt,
      isMissingRuns: mode === "engines" && this.#isMissingRuns,
      untied: this.#modelCalls.untied,
      lost,
      lastFault,
    };
    mkdirSync(dirname(this.#statusFile), { recursive: true, mode: 0o700 });
    writeFileSync(`${this.#statusFile}.new`, JSON.stringify(status), { mode: 0o600 });
    renameSync(`${this.#statusFile}.new`, this.#statusFile);
  }
}
