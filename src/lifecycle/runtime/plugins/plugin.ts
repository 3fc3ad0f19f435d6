import { join } from "node:path";
import type { PluginSettings } from "../../domain/settings/setup.ts";
import type { SpanRef } from "../../domain/spans.ts";
import type { Registration } from "../../domain/turn/registration.ts";
import { splitSecrets } from "../../formats/plugin/secrets.ts";
import type { PluginSource } from "../../formats/plugin/source.ts";
import { within } from "../../support/async.ts";
import { InputError } from "../../support/errors.ts";
import { addSecret } from "../../support/secrets.ts";
import { resolvePluginConfig } from "./config.ts";
import { prepareEnvironment } from "./environment.ts";
import { excerptFor } from "./excerpt.ts";
import { createHostApi, type HostApiServices } from "./host-api.ts";
import type { PluginHost } from "./plugin-host.ts";
import { PluginProcess, type RunningPlugin } from "./process.ts";
import type { LoadRequest, PluginCalls } from "./protocol.ts";
import { startClocks, type TimeLimit } from "./time-limit.ts";

/** Compiling a large TypeScript plugin for the first time takes several seconds. */
const MIN_LOAD_SECONDS = 60;
const STOP_GRACE_MS = 2000;

export interface PluginServices extends HostApiServices {
  shared: PluginHost;
  isPaused(): boolean;
}

type Request<Method extends keyof PluginCalls> = Parameters<PluginCalls[Method]>[0];
type Answer<Method extends keyof PluginCalls> = Awaited<ReturnType<PluginCalls[Method]>>;

/** One plugin in one session. If its process dies, the call in flight fails and the next call starts a new one. */
export class Plugin {
  readonly source: PluginSource;
  readonly settings: PluginSettings;
  registration: Registration = { engineIds: [], hooks: [], commands: [] };
  stale = false;
  /** `legacy` stands in for its engine in `/compact` until it is loaded again. */
  isSetAside = false;
  readonly #services: PluginServices;
  readonly #host: ReturnType<typeof createHostApi>;
  #process?: RunningPlugin;
  #starting?: Promise<RunningPlugin>;
  #lastOrigin?: SpanRef;
  #jobSignal?: AbortSignal;

  constructor(source: PluginSource, settings: PluginSettings, services: PluginServices) {
    this.source = source;
    this.settings = settings;
    this.#services = services;
    this.#host = createHostApi(source.id, services);
  }

  /** Stopping this job aborts the signals that the plugin was given, and ends a plugin that ignores them. */
  follow(jobSignal: AbortSignal): void {
    this.#jobSignal = jobSignal;
    jobSignal.addEventListener("abort", () => void this.#process?.api.abortCalls().catch(() => undefined));
  }

  start(): Promise<RunningPlugin> {
    if (!this.#starting && this.#process?.isRunning) return Promise.resolve(this.#process);
    this.#starting ??= this.#launch().finally(() => (this.#starting = undefined));
    return this.#starting;
  }

  /** `slow` calls, which may summarize a whole history, get the compaction's time limit. */
  async call<Method extends keyof PluginCalls>(
    method: Method,
    request: Request<Method>,
    slow = false,
  ): Promise<Answer<Method>> {
    const { stepTimeoutSeconds, compactionTimeoutSeconds } = this.#services.store.setup;
    return this.#send(await this.start(), method, request, slow ? compactionTimeoutSeconds : stepTimeoutSeconds);
  }

  /** Each handler's result. A hook that fails is recorded and yields nothing. */
  async runHook(name: string, event: object, context: object, running?: RunningPlugin): Promise<unknown[]> {
    if (!this.registration.hooks.includes(name)) return [];
    const { recorder, store } = this.#services;
    const run = async (): Promise<unknown[]> =>
      this.#send(running ?? (await this.start()), "runHook", { name, event, context }, store.setup.stepTimeoutSeconds);
    return recorder.record("hook", { name, plugin: this.source.id, event }, run).catch(() => []);
  }

  /** The next call makes a new engine. A process that has ended has none to dispose of. */
  async disposeEngine(): Promise<void> {
    if (this.#process?.isRunning) await this.call("dispose", {});
  }

  async isBusy(): Promise<boolean> {
    if (!this.#process?.isRunning) return false;
    const answer = await within(
      STOP_GRACE_MS,
      this.#process.api.isBusy().catch(() => false),
    );
    return answer !== false || this.#host.isServing();
  }

  async stop(reason: "shutdown" | "restart"): Promise<void> {
    await this.#starting?.catch(() => undefined);
    const running = this.#process;
    if (!running?.isRunning) return;
    const { engineHost, recorder, store } = this.#services;
    const { target } = engineHost;
    const farewell = async (): Promise<void> => {
      const messageCount = (await store.mirror.messages()).length;
      await this.runHook(
        "session_end",
        { sessionId: target.sessionId, sessionKey: target.sessionKey, messageCount, reason },
        target,
        running,
      );
      await running.api.call({ method: "dispose", request: {}, origin: recorder.current });
      await this.runHook("gateway_stop", { reason }, {}, running);
      await this.#runServices("stop", running);
    };
    await within(
      STOP_GRACE_MS,
      recorder.under(recorder.current ?? this.#lastOrigin, farewell).catch(() => undefined),
    );
    await running.kill("The plugin was stopped");
  }

  async #launch(): Promise<RunningPlugin> {
    const { store, recorder, shared, engineHost } = this.#services;
    const { id, entry, contracts, configSchema } = this.source;
    const declared = {
      declaredTools: contracts?.tools,
      hasConfigSchema: Boolean(configSchema),
      hasSwitches: /"(?:boolean|array|enum)"/.test(JSON.stringify(configSchema ?? {})),
      ...this.settings.hooks,
    };
    await recorder.record("load-plugin", { id, entry, ...declared }, async () => {
      const request = this.#loadRequest();
      if ((await shared.frontEnd.confirmPlugin?.(this.source)) === false)
        throw new InputError(`The plugin ${id} was not allowed to run`);
      const { env: granted = [] } = this.settings;
      const variables = Object.fromEntries(granted.map((name) => [name, process.env[name]]));
      for (const values of [request.pluginConfig, variables])
        for (const secret of splitSecrets(values, this.source).secrets) addSecret(secret);

      const env = await prepareEnvironment(
        join(store.enginesDir, `plugin-${encodeURIComponent(id)}`),
        granted,
        store.setup.pluginStateFrom,
      );
      const onOutput = (message: string): void =>
        this.#host.api.log({ origin: this.#lastOrigin, entry: { level: "info", message } });
      const options = { cwd: store.workspace, env, host: this.#host.api, onOutput };
      const started = (this.#process = shared.frontEnd.hostPlugin?.(options) ?? new PluginProcess(options));
      try {
        this.registration = await this.#send(
          started,
          "load",
          request,
          Math.max(MIN_LOAD_SECONDS, store.setup.stepTimeoutSeconds),
        );
      } catch (error) {
        await started.kill("The plugin did not load");
        throw error;
      }
      const { sessionId, sessionKey } = engineHost.target;
      await this.#runServices("start", started);
      await this.runHook("gateway_start", {}, {}, started);
      if (store.policy.announcesResume || !store.mirror.exists)
        await this.runHook("session_start", { sessionId, sessionKey }, engineHost.target, started);
      return this.registration;
    });
    return this.#process as RunningPlugin;
  }

  /** They stop in the reverse order. One that fails is recorded, and costs neither the others nor the plugin. */
  async #runServices(phase: "start" | "stop", running: RunningPlugin): Promise<void> {
    const { recorder, store } = this.#services;
    const { services = [] } = this.registration;
    for (const id of phase === "start" ? services : services.toReversed()) {
      const run = async (): Promise<undefined> =>
        void (await this.#send(running, "runService", { id, phase }, store.setup.stepTimeoutSeconds));
      await recorder.record("service", { id, plugin: this.source.id, phase }, run).catch(() => undefined);
    }
  }

  #loadRequest(): LoadRequest {
    const { store, shared, engineHost } = this.#services;
    const { id, root, entry } = this.source;
    const pluginConfig = resolvePluginConfig(this.source, this.settings.config);
    const { dirs, modelRef } = engineHost;
    const { llm } = this.settings;
    const providers = Object.entries(store.setup.providers).map(
      ([name, { api, baseUrl, models }]) => [name, { api, baseUrl, models }] as const,
    );
    const config = {
      models: { providers: Object.fromEntries(providers) },
      agents: { defaults: { model: { primary: modelRef }, workspace: dirs.workspaceDir } },
      plugins: { slots: { contextEngine: id }, entries: { [id]: { enabled: true, config: pluginConfig, llm } } },
    };
    return {
      id,
      root,
      entry,
      pluginConfig,
      config,
      dirs,
      cacheDir: shared.cacheDir,
      inspect: store.setup.inspectPlugins,
    };
  }

  async #send<Method extends keyof PluginCalls>(
    running: RunningPlugin,
    method: Method,
    request: Request<Method>,
    seconds: number,
  ): Promise<Answer<Method>> {
    const origin = (this.#lastOrigin = this.#services.recorder.current);
    using _clocks = this.#limit(running, seconds);
    try {
      return (await running.api.call({ method, request, origin })) as Answer<Method>;
    } catch (thrown) {
      const error = running.isRunning ? (thrown as Error) : await running.ended;
      throw Object.assign(error, { source: await excerptFor(`${error.message}\n${error.stack}`, this.source.root) });
    }
  }

  /** A call's own time excludes waiting for the model. No clock runs at a breakpoint, ours or an editor's. */
  #limit(running: RunningPlugin, seconds: number): Disposable {
    const { compactionTimeoutSeconds, interruptGraceSeconds, inspectPlugins } = this.#services.store.setup;
    const signal = this.#jobSignal?.aborted ? undefined : this.#jobSignal;
    const isTicking = (): boolean => !inspectPlugins && !this.#services.isPaused();
    const limit = (after: number, runsWhile: () => boolean, what = "return"): TimeLimit => ({
      ms: after * 1000,
      runsWhile,
      onExpired: () =>
        void running.killAsStuck(`The plugin did not ${what} within ${after} s, so its process was ended`),
    });
    return startClocks([
      limit(seconds, () => isTicking() && !this.#host.isServing()),
      limit(Math.max(seconds, compactionTimeoutSeconds), isTicking),
      limit(interruptGraceSeconds, () => signal?.aborted === true, "stop"),
    ]);
  }
}
