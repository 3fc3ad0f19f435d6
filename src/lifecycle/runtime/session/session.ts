import { copyFile } from "node:fs/promises";
import type { QueryArgs, QueryName, QueryResult } from "../../analysis/queries.ts";
import type { CompactResult } from "../../domain/engine/contract.ts";
import type { HostId } from "../../domain/settings/choices.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { TurnResult } from "../../domain/spans.ts";
import { labelOf } from "../../domain/title.ts";
import type { PendingRequest } from "../../domain/turn/approvals.ts";
import type { Message } from "../../domain/turn/chat.ts";
import {
  BUILTIN_COMMANDS,
  parseCommand,
  readsAsSentence,
  type Command,
  type CommandHelp,
} from "../../domain/turn/commands.ts";
import { HEARTBEAT_PROMPT } from "../../domain/turn/guidance.ts";
import { asPins } from "../../domain/views/presence.ts";
import type { HistoryPoint } from "../../formats/index/status.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { Serial } from "../../support/async.ts";
import { InputError } from "../../support/errors.ts";
import { mask } from "../../support/secrets.ts";
import type { PluginStatus } from "../plugins/loader.ts";
import { recordingFileIn, type SessionState, type SessionStore } from "../store/store.ts";
import { MESSAGE_GAP, SessionQueue } from "../turn/queue.ts";
import type { Pause } from "../turn/stepper.ts";
import { commandKeeper, runCommand, setQueueMode } from "./commands.ts";
import { recover } from "./recovery.ts";
import { noteLostRecording, repairMirror } from "./repair.ts";
import { Runner, type JobOptions } from "./runner.ts";
import { requireSendable } from "./sendable.ts";
import type { SharedServices } from "./services.ts";
import { parseSettings, recordChange, type ChangeOptions } from "./setup-change.ts";
import { labelOfChange } from "./setup-history.ts";
import { WaitingCommands, type WaitingCommand } from "./waiting.ts";

export type Submitted = { spanId: number } & (
  | { kind: "turn"; result: TurnResult }
  | { kind: "compaction"; result: CompactResult }
  | { kind: "command"; result: { text: string } }
);

/** What is true only of a live session, and so is not in its recording. */
export interface SessionStatus extends Pick<
  SessionState,
  "id" | "title" | "setup" | "pins" | "replayOf" | "supervised"
> {
  /** What `setup.host` comes to. */
  host: HostId;
  /** What is running, then what waits behind it. */
  queue: string[];
  /** What can be taken back, of that which waits. */
  waiting?: WaitingCommand[];
  /** What `setup` becomes, while a change of it waits. */
  nextSetup?: Setup;
  pause?: Pause;
  /** The approvals and questions that wait for the operator. */
  requests: PendingRequest[];
  streamedText: string;
  retrying?: Runner["retrying"];
  /** Of the Codex that it has talked to since it was opened. */
  codexVersion?: string;
  commands: CommandHelp[];
  plugins: PluginStatus[];
}

/** A conversation. Whatever changes it goes through one queue, so a message sent during a compaction waits. */
export class Session {
  readonly store: SessionStore;
  readonly runner: Runner;
  readonly waiting: WaitingCommands;
  readonly #shared: SharedServices;
  readonly #recorder: Recorder;
  readonly #queue: SessionQueue<Message, Submitted>;
  readonly #clearing = new Serial();
  /** The messages that have had their turn and are still in the inbox. */
  #unsettled: Message[] = [];
  #closed?: Promise<void>;

  static async start(store: SessionStore, shared: SharedServices): Promise<Session> {
    const notify = (): void => shared.frontEnd.onChange?.(store.state.id);
    const unfinished = await store.inbox.messages();
    const { recorder, resumed } = await shared.recordings.recorder(recordingFileIn(store.dir), notify);
    const session = new Session(store, recorder, shared);
    // Saving makes the secrets in its configs known, and takes out those that an earlier release left inline.
    await store.note({});
    // A crash in the first turn leaves no recording either, and its message in the inbox.
    const wasEmptied = resumed.spanId === 0 && store.mirror.exists && unfinished.length === 0;
    if (resumed.damaged ?? wasEmptied) await noteLostRecording(session, resumed.damaged, shared.frontEnd);
    // If this fails the session can still be read, and its next turn tries again.
    await repairMirror(session, shared.frontEnd).catch(() => undefined);
    if (unfinished.length > 0) {
      await recover(session, unfinished);
      session.#clearFromInbox(unfinished);
    }
    await session.runner.plugins.survey();
    return session;
  }

  private constructor(store: SessionStore, recorder: Recorder, shared: SharedServices) {
    this.store = store;
    this.#shared = shared;
    this.#recorder = recorder;
    this.#queue = new SessionQueue({
      settings: () => store.setup,
      onChange: () => this.#changed(),
      runTurn: (messages, signal, inlet) =>
        this.#runTurn(messages.map(({ text }) => text).join(MESSAGE_GAP), signal, {
          images: messages.flatMap(({ images }) => images),
          sentAt: messages.at(-1)?.sentAt,
          inlet,
          attended: true,
        }),
    });
    this.waiting = new WaitingCommands({
      inbox: store.inbox,
      isBusy: () => (this.#queue.requireRoom(), this.isBusy),
      enqueue: (label, job, withdrawal) => this.enqueue(label, job, withdrawal),
      clearFromInbox: (kept) => this.#clearFromInbox([kept]),
    });
    this.runner = new Runner(store, recorder, shared, {
      onChange: () => this.#changed(),
      // A failed reload is in the recording, where the user sees it.
      onSourceSaved: () => void this.reload().catch(() => undefined),
    });
  }

  get id(): string {
    return this.store.state.id;
  }

  get isBusy(): boolean {
    return this.#queue.labels.length > 0;
  }

  get status(): SessionStatus {
    const { id, title, setup, pins, replayOf, supervised } = this.store.state;
    const { stepper, plugins, operator, retrying, codex } = this.runner;
    const streamedText = mask(this.runner.streamedText);
    const waiting = this.waiting.list;
    const live = {
      host: this.store.host,
      queue: this.#queue.labels,
      waiting,
      nextSetup: waiting.length > 0 ? { ...setup, ...this.waiting.change } : undefined,
      pause: stepper.pause,
      requests: operator.pending,
      streamedText,
      retrying,
      codexVersion: codex.threads.version,
    };
    const commands = [...BUILTIN_COMMANDS, ...plugins.commands];
    return { id, title, setup, pins, replayOf, supervised, ...live, commands, plugins: plugins.statuses };
  }

  /**
   * Takes what one would type in the composer. A bad command throws; a turn or compaction that fails says so. Only
   * an `attended` message can answer a question or join another's turn.
   */
  async submit(text: string, options: JobOptions = {}): Promise<Submitted> {
    const { attended, images = [], dryRun, recorded } = options;
    requireSendable(text, images);
    const label = labelOf(text);
    let command = options.is === "message" ? undefined : parseCommand(text);
    if (command && !options.is && readsAsSentence(command)) {
      const { plugins } = this.runner;
      if (!plugins.areKnown) await this.enqueue(label, (signal) => plugins.prepare(signal));
      if (!plugins.commands.some(({ name }) => name === command?.name)) command = undefined;
    }
    if (command && images.length > 0) throw new InputError("A command takes no images");
    if (command) return this.#submitCommand(text, command, options);
    if (dryRun || recorded) return this.enqueue(label, (signal) => this.#runTurn(text, signal, options));
    if (attended && images.length === 0 && this.runner.operator.answer(text))
      return this.#done("command", { text: "Answered." });

    this.#queue.requireRoom();
    const message = this.store.inbox.accept({ text, images });
    const submitted = await (attended
      ? this.#queue.send(label, message)
      : this.enqueue(label, (signal) => this.#runTurn(text, signal, { ...options, sentAt: message.sentAt })));
    this.#clearFromInbox([message]);
    return submitted;
  }

  /**
   * Applies once the work before it is done, and resolves with what changed. A set-up that cannot run is refused, and
   * the old one stays. With no change, it loads every plugin or throws.
   */
  configure(change: Partial<Setup>, options: Pick<ChangeOptions, "strict"> = {}): Promise<string | undefined> {
    const { strict = Object.keys(change).length === 0 } = options;
    const label = mask(labelOfChange(this.store.setup, change));
    return this.waiting.run({ label, text: label, change }, (signal, sentAt) =>
      recordChange(this, change, signal, { strict, sentAt }),
    );
  }

  /** It changes only what is reported, so it does not wait. */
  async setMutedRules(mutedRules: string[]): Promise<void> {
    await this.store.update({ setup: { ...this.store.setup, mutedRules } });
    this.#changed();
  }

  /** Loads the plugins that are not running, or were saved since. What fails is in the recording and the status. */
  reload(): Promise<void> {
    return this.enqueue("Load plugins", (signal) => this.runner.reload(signal));
  }

  async setPins(pins: string[]): Promise<void> {
    await this.store.update({ pins: asPins(pins) });
    this.#changed();
  }

  /** Starts the conversation from a copy of the history in a file of any format. */
  async importHistory(from: string | HistoryPoint): Promise<void> {
    const file = typeof from === "string" ? from : from.path;
    const { mirror, seedFile } = this.store;
    const importing = async (): Promise<string[]> => {
      if (mirror.exists) throw new InputError("History can only be imported into a new session");
      const { entries, warnings } = await this.#shared.recordings.history(from);
      await mirror.append(entries);
      await copyFile(mirror.file, seedFile);
      return warnings;
    };
    await this.enqueue("Import", () => this.runner.import(file, importing));
  }

  /** Runs `job` when everything queued before it has ended. */
  enqueue<T>(label: string, job: (signal: AbortSignal) => Promise<T>, withdrawal?: AbortSignal): Promise<T> {
    // Whatever span the caller is in, a queued job is not part of it.
    return this.#queue.run(label, (signal) => this.#recorder.under(undefined, () => job(signal)), withdrawal);
  }

  /** Interrupts what is running. What waits behind it still runs. */
  stop(): void {
    this.#queue.stop();
    this.runner.engineHost.cancel();
  }

  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    return this.#shared.recordings.query(recordingFileIn(this.store.dir), name, args);
  }

  close(): Promise<void> {
    this.#closed ??= (async () => {
      this.stop();
      await this.#queue.close();
      await this.runner.close();
      this.#clearFromInbox([]);
      await this.#clearing.idle();
      await this.#shared.recordings.close(recordingFileIn(this.store.dir));
      await this.store.close();
    })();
    return this.#closed;
  }

  /** Takes messages out of the inbox once all else is on disk. If it is not, the next call tries again. */
  #clearFromInbox(messages: Message[]): void {
    this.#unsettled.push(...messages);
    const clearing = this.#clearing.run(async () => {
      const saved = [...this.#unsettled];
      await Promise.all([this.store.flush(), this.#shared.recordings.flush(recordingFileIn(this.store.dir))]);
      await this.store.inbox.remove(saved);
      this.#unsettled = this.#unsettled.slice(saved.length);
    });
    clearing.catch(() => undefined);
  }

  async #runTurn(prompt: string, signal: AbortSignal, options: JobOptions): Promise<Submitted> {
    if (!this.store.state.title) await this.store.note({ title: labelOf(prompt) });
    await repairMirror(this, this.#shared.frontEnd);
    return this.#done("turn", await this.runner.turn(prompt, signal, options));
  }

  async #submitCommand(text: string, command: Command, options: JobOptions): Promise<Submitted> {
    const { name, args } = command;
    if (name === "queue") return this.#setQueueMode(text, args);
    if (name === "settings" && args !== "") {
      const changed = await this.configure(parseSettings(args, { ...this.store.setup, ...this.waiting.change }));
      return this.#done("command", { text: changed ?? "No setting changed." });
    }
    return this.waiting.run({ label: labelOf(text), text }, (signal, sentAt = options.sentAt) =>
      this.#runCommand(text, command, signal, { ...options, sentAt }),
    );
  }

  async #runCommand(text: string, command: Command, signal: AbortSignal, options: JobOptions): Promise<Submitted> {
    const { runner } = this;
    const { name, args } = command;
    if (name === "heartbeat") return this.#runTurn(args || HEARTBEAT_PROMPT, signal, { ...options, heartbeat: true });
    await repairMirror(this, this.#shared.frontEnd);
    const keep = commandKeeper(this, text, name);
    if (name === "compact") {
      const result = await runner.compact(args || undefined, signal, options);
      await keep(result.compacted ? "Compacted." : "Nothing was compacted.");
      return this.#done("compaction", result);
    }
    runner.operator.attend(options);
    // After /new, a message left in the inbox would be recovered into the wrong transcript.
    this.#clearFromInbox([]);
    await this.#clearing.idle();
    const result = await runner.root("command", { text, sentAt: options.sentAt }, () =>
      runCommand(this, command, signal),
    );
    await keep(result.text);
    return this.#done("command", result);
  }

  /** The one command that does not wait its turn, since it is about the messages that will. */
  async #setQueueMode(text: string, mode: string): Promise<Submitted> {
    const recorder = this.#recorder;
    let spanId = 0;
    const result = await recorder.under(undefined, () =>
      recorder.record("command", { text }, ({ id }) => ((spanId = id), setQueueMode(this.store, mode))),
    );
    return { kind: "command", result, spanId };
  }

  #done<Kind extends Submitted["kind"]>(kind: Kind, result: Extract<Submitted, { kind: Kind }>["result"]): Submitted {
    return { kind, result, spanId: this.runner.lastJob?.id ?? 0 } as Submitted;
  }

  #changed(): void {
    this.#shared.frontEnd.onChange?.(this.id);
  }
}
