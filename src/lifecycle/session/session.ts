import { copyFile } from "node:fs/promises";
import type { QueryArgs, QueryName, QueryResult } from "../analysis/queries.ts";
import type { CompactResult } from "../engine/contract.ts";
import type { PluginStatus } from "../plugins/plugin.ts";
import { MAX_INPUT_CHARS } from "../projection/limits.ts";
import type { Recorder } from "../recording/recorder.ts";
import type { TurnResult } from "../recording/spans.ts";
import { Serial } from "../support/async.ts";
import { formatCount, head } from "../support/basics.ts";
import { InputError } from "../support/errors.ts";
import { activeBranch } from "../transcript/entries.ts";
import { readSessionFile } from "../transcript/session-file.ts";
import { BUILTIN_COMMANDS, parseCommand, type CommandHelp } from "../turn/commands.ts";
import type { Pause } from "../turn/stepper.ts";
import { changeSetup, runCommand } from "./commands.ts";
import { Runner, type JobOptions } from "./runner.ts";
import type { SharedServices } from "./services.ts";
import type { Setup } from "./setup.ts";
import { recordingFileIn, type SessionState, type SessionStore } from "./store.ts";

const MAX_QUEUED = 100;
const TITLE_CHARS = 60;

export type Submitted = { spanId: number } & (
  | { kind: "turn"; result: TurnResult }
  | { kind: "compaction"; result: CompactResult }
  | { kind: "command"; result: { text: string } }
);

/** What is true only of a live session, and so is not in its recording. */
export interface SessionStatus extends Pick<SessionState, "id" | "title" | "setup" | "pins" | "replayOf"> {
  /** What is running, then what waits behind it. */
  queue: string[];
  pause?: Pause;
  streamedText: string;
  commands: CommandHelp[];
  plugins: PluginStatus[];
}

/** A conversation. Whatever changes it goes through one queue, so a message sent during a compaction waits. */
export class Session {
  readonly store: SessionStore;
  readonly runner: Runner;
  readonly #shared: SharedServices;
  readonly #recorder: Recorder;
  readonly #serial = new Serial();
  readonly #queue: { label: string; abort: AbortController }[] = [];
  #closed?: Promise<void>;

  static async start(store: SessionStore, shared: SharedServices): Promise<Session> {
    const notify = (): void => shared.frontEnd.onChange?.(store.state.id);
    return new Session(store, await shared.recordings.recorder(recordingFileIn(store.dir), notify), shared);
  }

  private constructor(store: SessionStore, recorder: Recorder, shared: SharedServices) {
    this.store = store;
    this.#shared = shared;
    this.#recorder = recorder;
    this.runner = new Runner(store, recorder, shared, {
      onChange: () => this.#changed(),
      // A failed reload is in the recording, where the user sees it.
      onSourceSaved: () =>
        void this.enqueue("Reload", (signal) => this.runner.plugins.prepare(signal)).catch(() => undefined),
    });
  }

  get id(): string {
    return this.store.state.id;
  }

  get status(): SessionStatus {
    const { id, title, setup, pins, replayOf } = this.store.state;
    const { stepper, streamedText, plugins } = this.runner;
    const live = { queue: this.#queue.map(({ label }) => label), pause: stepper.pause, streamedText };
    const commands = [...BUILTIN_COMMANDS, ...plugins.commands];
    return { id, title, setup, pins, replayOf, ...live, commands, plugins: plugins.statuses };
  }

  /** Takes what one would type in the composer. A bad command throws; a turn or compaction that fails says so. */
  async submit(text: string, options: JobOptions = {}): Promise<Submitted> {
    if (text.trim() === "") throw new InputError("The message is empty");
    if (text.length > MAX_INPUT_CHARS) {
      throw new InputError(`The message is longer than Codex's limit of ${formatCount(MAX_INPUT_CHARS)} characters`);
    }
    const { runner } = this;
    const command = parseCommand(text);
    const label = head(text.trim(), TITLE_CHARS).replace(/\s+/g, " ");

    return this.enqueue(label, async (signal) => {
      const done = <Kind, Result>(kind: Kind, result: Result): { kind: Kind; result: Result; spanId: number } => ({
        kind,
        result,
        spanId: runner.lastJob?.id ?? 0,
      });
      if (command?.name === "compact")
        return done("compaction" as const, await runner.compact(command.args || undefined, signal, options));
      if (command)
        return done(
          "command" as const,
          await runner.root("command", { text }, () => runCommand(this, command, signal)),
        );
      if (!this.store.state.title) await this.store.update({ title: label });
      return done("turn" as const, await runner.turn(text, signal, options));
    });
  }

  /** Applies once the work before it is done. A set-up that cannot run is refused, and the old one stays. */
  configure(change: Partial<Setup>): Promise<void> {
    return this.enqueue("Change settings", (signal) => changeSetup(this, change, signal));
  }

  async setPins(pins: string[]): Promise<void> {
    await this.store.update({ pins: [...new Set(pins)] });
    this.#changed();
  }

  /** Starts the conversation from a copy of a session file's active branch. */
  async importHistory(file: string): Promise<void> {
    const { mirror, seedFile } = this.store;
    const importing = async (): Promise<{ messageCount: number; warnings: string[] }> => {
      if (mirror.exists) throw new InputError("History can only be imported into a new session");
      const { entries, warnings } = await readSessionFile(file);
      await mirror.append(activeBranch(entries));
      await copyFile(mirror.file, seedFile);
      return { messageCount: (await mirror.messages()).length, warnings };
    };
    await this.enqueue("Import", () => this.runner.root("import", { file }, importing));
  }

  /** Runs `job` when everything queued before it has ended. */
  async enqueue<T>(label: string, job: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#closed) throw new InputError("The session is closed");
    if (this.#queue.length >= MAX_QUEUED) throw new InputError(`${MAX_QUEUED} messages are already waiting`);
    const abort = new AbortController();
    this.#queue.push({ label, abort });
    this.#changed();
    return this.#serial.run(async () => {
      try {
        if (this.#closed) throw new InputError("The session was closed before this could run");
        // Whatever span the caller is in, a queued job is not part of it.
        return await this.#recorder.under(undefined, () => job(abort.signal));
      } finally {
        this.#queue.shift();
        this.#changed();
      }
    });
  }

  /** Interrupts what is running. What waits behind it still runs. */
  stop(): void {
    this.#queue[0]?.abort.abort();
    this.runner.engineHost.cancel();
  }

  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    return this.#shared.recordings.query(recordingFileIn(this.store.dir), name, args);
  }

  close(): Promise<void> {
    this.#closed ??= (async () => {
      this.stop();
      await this.#serial.idle();
      await this.runner.close();
      await this.#shared.recordings.close(recordingFileIn(this.store.dir));
      await this.store.close();
    })();
    return this.#closed;
  }

  #changed(): void {
    this.#shared.frontEnd.onChange?.(this.id);
  }
}
