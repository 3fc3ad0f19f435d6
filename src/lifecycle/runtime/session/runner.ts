import { commitsTurns } from "../../domain/engine/capabilities.ts";
import type { CompactResult } from "../../domain/engine/contract.ts";
import { pricesIn } from "../../domain/pricing.ts";
import type { ScriptAction } from "../../domain/settings/script.ts";
import { apiOf, harnessIdFor } from "../../domain/settings/selection.ts";
import type { TurnSetup } from "../../domain/settings/setup.ts";
import { STOPPED, type SpanInput, type SpanOutput, type SpanRef, type TurnResult } from "../../domain/spans.ts";
import type { AssemblyEdit } from "../../domain/turn/assembly-edit.ts";
import type { Message } from "../../domain/turn/chat.ts";
import type { RecordedAnswers } from "../../domain/turn/outcome.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { messageOf } from "../../support/errors.ts";
import { addSecret, mask } from "../../support/secrets.ts";
import { EngineHost } from "../engines/engine-host.ts";
import { BuiltinHarness } from "../harness/builtin/harness.ts";
import { CodexHarness } from "../harness/codex/harness.ts";
import { ownPlacement } from "../harness/codex/placement.ts";
import type { Harness } from "../harness/harness.ts";
import { modelAccessFor, providerOf } from "../harness/model-access.ts";
import { reasonOf, type ModelFailure } from "../harness/model-failure.ts";
import { Operator, type Attendance } from "../operator/operator.ts";
import { PluginSet } from "../plugins/plugin-set.ts";
import type { SessionStore } from "../store/store.ts";
import { asCompactResult, compactNatively, runCompaction } from "../turn/compact.ts";
import type { TurnContext } from "../turn/context.ts";
import { CompactionFence } from "../turn/fence.ts";
import { noteEngine, withLegacy } from "../turn/stand-in.ts";
import { steppedEngine } from "../turn/stepped-engine.ts";
import { Stepper } from "../turn/stepper.ts";
import type { TurnRequest } from "../turn/turn-request.ts";
import { runTurn } from "../turn/turn.ts";
import { replayedHarness } from "./replayed-harness.ts";
import type { RunnerServices } from "./services.ts";
import { shownSettings } from "./setup-history.ts";
import { supervisedPlacement } from "./supervised-placement.ts";

export interface JobOptions
  extends Attendance, Partial<Pick<TurnRequest, "images" | "sentAt" | "dryRun" | "heartbeat" | "inlet">> {
  /** What the offline model does in place of its own answers. */
  script?: ScriptAction[];
  recorded?: RecordedAnswers;
  edit?: AssemblyEdit;
  /** For a text that could be either, as "/tmp is full". By default the session's plugins decide. */
  is?: "command" | "message";
}

type RootKind = "turn" | "compaction" | "command" | "import" | "check";

/** Wires a session's engine, plugins and harness together, and runs one recorded job at a time on them. */
export class Runner {
  readonly stepper: Stepper;
  readonly engineHost: EngineHost;
  readonly plugins: PluginSet;
  readonly operator: Operator;
  readonly codex: CodexHarness;
  /** The reply so far, while one is streaming in. */
  streamedText = "";
  /** While the model is being called again: how often so far, and why the last attempt failed. */
  retrying?: { count: number; reason: string };
  /** The newest job. Protocol traffic is filed under it. */
  lastJob?: SpanRef;
  /** Runs every job in place of the runtime. */
  harnessOverride?: Harness;
  readonly #store: SessionStore;
  readonly #recorder: Recorder;
  readonly #onChange: () => void;
  readonly #fence = new CompactionFence();
  readonly #builtin: Harness;
  readonly #closing = new AbortController();
  #recorded?: RecordedAnswers;

  constructor(
    store: SessionStore,
    recorder: Recorder,
    shared: RunnerServices,
    events: { onChange(): void; onSourceSaved(): void },
  ) {
    this.#store = store;
    this.#recorder = recorder;
    this.#onChange = () => events.onChange();
    const onRetry = (failure: ModelFailure): void => {
      const reason = mask(reasonOf(failure));
      recorder.begin("retry", { reason }).end(undefined);
      shared.frontEnd.onWarning?.(`Calling the model again, after: ${reason}`);
      this.#stream("", { count: (this.retrying?.count ?? 0) + 1, reason });
    };
    const host = { store, recorder, onRetry, model: modelAccessFor(() => store.setup, shared.offlineModel, addSecret) };
    this.#builtin = new BuiltinHarness(host);
    this.codex = new CodexHarness({
      ...host,
      pool: shared.codexPool,
      placement: () => supervisedPlacement(host, shared) ?? ownPlacement(host, shared.codexHome),
      isHeard: (hook) => this.plugins.listeners(hook).length > 0,
      onFrame: (frame) => recorder.under(this.lastJob, () => recorder.begin("frame", frame).end(undefined)),
    });
    this.operator = new Operator({
      recorder,
      addSecret,
      setup: () => store.setup,
      scope: () => [
        this.#harness().id,
        providerOf(store.setup),
        store.mirror.sessionId,
        String(store.state.transcript.resets),
      ],
      onChange: this.#onChange,
    });
    this.stepper = new Stepper(recorder, this.#onChange);
    this.engineHost = new EngineHost(store, recorder, () => this.#harness());
    this.plugins = new PluginSet({
      store,
      recorder,
      engineHost: this.engineHost,
      shared,
      isPaused: () => this.stepper.pause !== undefined,
      delegateCompaction: () => this.#fence.delegate(() => this.#compactForPlugin()),
      onSourceSaved: () => events.onSourceSaved(),
    });
  }

  /** Records a job as the root of all that it causes. It starts only when the one before has let go of the session. */
  async root<Kind extends RootKind>(
    kind: Kind,
    input: SpanInput<Kind>,
    work: () => Promise<SpanOutput<Kind>>,
  ): Promise<SpanOutput<Kind>> {
    await this.engineHost.maintained();
    const isRepeated = kind === "turn" || kind === "compaction" || kind === "command";
    const settings = isRepeated ? await shownSettings(this.#store.setup) : undefined;
    const prices = isRepeated ? pricesIn(this.#store.setup.providers) : undefined;
    await this.#fence.opened();
    return this.#recorder.under(undefined, () =>
      this.#recorder.record(kind, { ...input, settings, prices }, (span) => {
        this.lastJob = span;
        return work();
      }),
    );
  }

  turn(prompt: string, signal: AbortSignal, options: JobOptions): Promise<TurnResult> {
    const { script, images, dryRun, heartbeat, inlet, sentAt } = options;
    return this.root("turn", { prompt, setup: this.turnSetup, script, heartbeat, sentAt }, async () => {
      using hold = this.#fence.holdForTurn();
      const request: TurnRequest = {
        prompt,
        images,
        sentAt: sentAt ?? Date.now(),
        dryRun,
        heartbeat,
        inlet,
        onText: (text) => this.#stream(text),
        onReplied: () => hold[Symbol.dispose](),
      };
      return await this.withEngine(signal, options, (job) => runTurn(job, request));
    })
      .catch((error: unknown): TurnResult => ({ status: "failed", reply: "", error: mask(messageOf(error)) }))
      .finally(() => this.#stream(""));
  }

  compact(instructions: string | undefined, signal: AbortSignal, options: JobOptions): Promise<CompactResult> {
    return this.root("compaction", { instructions, setup: this.turnSetup, sentAt: options.sentAt }, () =>
      this.plugins.isEngineSetAside
        ? runCompaction(withLegacy(this.#startJob(signal, options), "set-aside"), instructions)
        : this.withEngine(signal, options, (job) => runCompaction(job, instructions)),
    )
      .catch((error: unknown): CompactResult => ({ ok: false, compacted: false, reason: messageOf(error) }))
      .then(async (result) => {
        // Codex may have compacted after an engine that declined.
        if (result.compacted || harnessIdFor(this.#store.setup) === "codex") await this.engineHost.forgetUsage();
        return { ...result, reason: result.reason && mask(result.reason) };
      });
  }

  /** Records `fill`, which writes a history into the mirror and resolves with warnings, and then that history. */
  async import(file: string, fill: () => Promise<string[]>): Promise<void> {
    await this.root("import", { file }, async () => {
      const warnings = await fill();
      const { mirror } = this.#store;
      const messages = await mirror.messages();
      this.#recorder.begin("read-mirror", { sessionFile: mirror.file }).end({ hadSessionFile: true, messages });
      return { messageCount: messages.length, warnings };
    });
  }

  /** Records a message that was accepted, and that no turn took before Turnscope stopped. Likewise a command. */
  noteUnrun({ text: prompt, images, sentAt, isCommand }: Message): void {
    const recorder = this.#recorder;
    if (isCommand) {
      const command = recorder.under(undefined, () => recorder.begin("command", { text: prompt, sentAt }));
      return command.fail("Turnscope stopped while this was waiting, so it was not done");
    }
    const turn = recorder.under(undefined, () => recorder.begin("turn", { prompt, setup: this.turnSetup, sentAt }));
    if (images.length > 0)
      recorder.under(turn, () => recorder.begin("chat", { via: "attachment", images }).end(undefined));
    turn.fail(STOPPED);
  }

  /** After the user has chosen something. `plugins.require` says what did not load. */
  async load(signal: AbortSignal): Promise<void> {
    const isLoaded = await this.plugins.prepareEngine(signal);
    if (isLoaded) noteEngine(this.#recorder, this.plugins.engine);
    await this.#release(isLoaded);
  }

  /** After a plugin's source was saved. What does not load is in the recording. */
  async reload(signal: AbortSignal): Promise<void> {
    await this.engineHost.maintained();
    await this.#release(await this.plugins.prepareEngine(signal));
  }

  /** Runs a job on the engine, which lives for as long as the host has it live. */
  async withEngine<T>(signal: AbortSignal, options: JobOptions, work: (job: TurnContext) => Promise<T>): Promise<T> {
    const { plugins } = this;
    const isLoaded = await plugins.prepareEngine(signal);
    try {
      noteEngine(this.#recorder, plugins.engine);
      return await work(this.#startJob(signal, options));
    } finally {
      await this.#release(isLoaded);
    }
  }

  /** Resolves once engines and plugins have no work left running; false if they still have at the time limit. */
  async quiet(signal?: AbortSignal, pollMs?: number): Promise<boolean> {
    await this.engineHost.maintained();
    const quiet = await this.plugins.quiet(signal, pollMs);
    await this.#fence.opened();
    return quiet;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.engineHost.cancel();
    await this.plugins.close();
    await this.engineHost.maintained();
    await this.#fence.opened();
    await this.codex.close();
  }

  #stream(text: string, retrying?: Runner["retrying"]): void {
    [this.streamedText, this.retrying] = [text, retrying];
    this.#onChange();
  }

  /** Settles what `auto` means for this engine, and ends an engine that the host does not keep. */
  async #release(isLoaded: boolean): Promise<void> {
    const [store, recorder] = [this.#store, this.#recorder];
    const { engine, engineOwner } = this.plugins;
    if (isLoaded && store.setup.host === "auto")
      await store.note({ autoHost: commitsTurns(engine) ? "openclaw" : "spec" });
    if (!engineOwner || !store.policy.enginePerJob) return;
    const dispose = (): Promise<void> => engineOwner.disposeEngine();
    const disposed = this.engineHost
      .afterMaintenance(() => (recorder.current ? recorder.record("dispose", {}, dispose) : dispose()))
      .catch(() => undefined);
    if (engine.info.turnMaintenanceMode !== "background" || !recorder.current) await disposed;
  }

  #startJob(signal: AbortSignal, options: JobOptions): TurnContext {
    const { script, recorded, edit } = options;
    this.operator.attend(options);
    this.retrying = undefined;
    this.#recorded = recorded;
    return { ...this.#job(this.stepper.stepsOf(signal, edit), signal), script };
  }

  #job(step: TurnContext["step"], signal: AbortSignal): TurnContext {
    const { plugins, engineHost } = this;
    const engine = steppedEngine(plugins.engine, step);
    return {
      store: this.#store,
      recorder: this.#recorder,
      plugins,
      engineHost,
      engine,
      unsteppedEngine: plugins.engine,
      harness: this.#harness(),
      fence: this.#fence,
      operator: this.operator,
      step,
      signal,
      mask,
    };
  }

  /** A native compaction that an engine asked for between jobs. It gets its own entry in the recording. */
  #compactForPlugin(): Promise<CompactResult> {
    const recorder = this.#recorder;
    const job = this.#job((kind, input, work) => recorder.record(kind, input, work), this.#closing.signal);
    return recorder.under(undefined, () =>
      recorder.record("compaction", { setup: this.turnSetup, delegated: true }, async () =>
        asCompactResult(await compactNatively(job, { trigger: "manual", delegated: true })),
      ),
    );
  }

  get liveHarness(): Harness {
    return harnessIdFor(this.#store.setup) === "openclaw" ? this.#builtin : this.codex;
  }

  #harness(): Harness {
    const live = this.harnessOverride ?? this.liveHarness;
    return this.#recorded ? replayedHarness(live, this.#store.mirror, this.#recorded) : live;
  }

  get turnSetup(): TurnSetup {
    const { engine, runtime, projection, compaction, modelSource, provider, model } = this.#store.setup;
    return {
      engine,
      host: this.#store.host,
      runtime,
      projection,
      compaction,
      modelSource,
      provider,
      model,
      api: apiOf(this.#store.setup),
      tokenBudget: this.engineHost.tokenBudget,
    };
  }
}
