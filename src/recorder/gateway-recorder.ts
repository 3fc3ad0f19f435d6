import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isMap } from "node:util/types";
import { learnSecrets } from "../lifecycle/formats/openclaw/config-secrets.ts";
import { HEARTBEAT_MS, placesIn, SPOOL_VERSION, type RecorderStatus } from "../lifecycle/formats/spool/records.ts";
import { EngineWrapper, type Registration } from "./engines.ts";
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

/** One for a process, however often OpenClaw loads the plugin. It only listens: every hook answers nothing. */
export class GatewayRecorder {
  readonly #statusFile: string;
  readonly #spool: Spool;
  readonly #wrapper: EngineWrapper;
  readonly #engines: RecorderStatus["engines"] = {};
  #mode: RecorderStatus["mode"] = "hooks";
  #heartbeat?: NodeJS.Timeout;

  constructor(stateDir: string) {
    const { spool, status } = placesIn(stateDir);
    this.#statusFile = status;
    this.#spool = new Spool(spool);
    this.#wrapper = new EngineWrapper(this.#spool);
  }

  register(api: PluginApi, registry: () => Registry): void {
    const attach = (): boolean => this.#spool.quietly(() => this.#attach(registry())) ?? false;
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
    on("gateway_start", () => {
      if (!attach()) api.logger.warn("This OpenClaw keeps its engines out of reach, so only hooks are recorded.");
      this.#heartbeat ??= setInterval(() => this.#beat(), HEARTBEAT_MS).unref();
      this.#beat();
    });
    on("gateway_stop", () => {
      clearInterval(this.#heartbeat);
      this.#heartbeat = undefined;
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

  #beat(): void {
    this.#spool.quietly(() => this.#spool.prune());
    this.#spool.quietly(() => this.#writeStatus(this.#mode));
  }

  #writeStatus(mode: RecorderStatus["mode"]): void {
    const { lost, lastFault } = this.#spool;
    const traceRoot = process.env.CODEX_ROLLOUT_TRACE_ROOT || undefined;
    const status: RecorderStatus = {
      version: SPOOL_VERSION,
      mode,
      engines: this.#engines,
      traceRoot,
      bypass: this.#wrapper.bypass,
      lost,
      lastFault,
    };
    mkdirSync(dirname(this.#statusFile), { recursive: true, mode: 0o700 });
    writeFileSync(`${this.#statusFile}.new`, JSON.stringify(status), { mode: 0o600 });
    renameSync(`${this.#statusFile}.new`, this.#statusFile);
  }
}
