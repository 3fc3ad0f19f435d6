import { fork, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Duplex, Readable } from "node:stream";
import { within } from "../../support/async.ts";
import { processChannel } from "../../support/channel.ts";
import { remote, serve, type Remote } from "../../support/rpc.ts";
import { compileCacheEnv, SEMI_SPACE_MB, siblingModule } from "../../support/spawn.ts";
import { LAST_WORDS_FD, WATCHDOG_FD, type HostApi, type PluginProcessApi } from "./protocol.ts";

const STACK_WAIT_MS = 1000;
const PIPE_DRAIN_MS = 100;

export interface ProcessOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  host: HostApi;
  onOutput(text: string): void;
}

/** Where a plugin's code runs. */
export type RunningPlugin = Pick<PluginProcess, keyof PluginProcess>;

/** The operating-system process that one plugin runs in. */
export class PluginProcess {
  readonly api: Remote<PluginProcessApi>;
  /** Resolves when the process is gone, with the error that each unanswered call fails with. */
  readonly ended: Promise<Error>;
  readonly #child: ChildProcess;
  readonly #pipes: Duplex[];
  #stack = "";
  #killedFor?: string;

  constructor(options: ProcessOptions) {
    const child = fork(siblingModule(import.meta.url, "child/main"), {
      cwd: options.cwd,
      env: { ...options.env, ...compileCacheEnv() },
      execArgv: [
        `--max-semi-space-size=${SEMI_SPACE_MB}`,
        "--enable-source-maps",
        "--disable-warning=ExperimentalWarning",
      ],
      stdio: ["ignore", "pipe", "pipe", "ipc", "pipe", "pipe"],
    });
    this.#child = child;
    this.#pipes = child.stdio as unknown as Duplex[];
    const read = (pipe: Readable | null | undefined, onText: (text: string) => void): unknown =>
      pipe?.setEncoding("utf8").on("data", onText);
    for (const pipe of [child.stdout, child.stderr]) read(pipe, (text) => options.onOutput(text));
    read(this.#pipes[LAST_WORDS_FD], (text) => (this.#stack += text));
    // The exit says why a pipe broke.
    for (const pipe of this.#pipes) pipe?.on("error", () => undefined);

    const { connection } = processChannel(child);
    serve(connection, options.host);
    connection.listen();
    this.api = remote(connection);

    this.ended = new Promise<string>((resolve) => {
      child.on("exit", (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with status ${code}`));
      child.on("error", (error) => child.pid === undefined && resolve(`could not be started: ${error.message}`));
    }).then(async (how) => {
      await within(PIPE_DRAIN_MS, Promise.allSettled([once(child, "close")]));
      connection.dispose();
      const message = this.#killedFor ?? `The plugin's process ${how}`;
      return Object.assign(new Error(message), { stack: `${message}\n${this.#stack}`.trim() });
    });
  }

  get isRunning(): boolean {
    return this.#child.connected && this.#killedFor === undefined;
  }

  /** Asks where the plugin is, which works even inside an endless loop, and then ends it. */
  async killAsStuck(cause: string): Promise<void> {
    this.#killedFor ??= cause;
    this.#pipes[WATCHDOG_FD]?.write("stack");
    await within(STACK_WAIT_MS, this.ended);
    await this.kill(cause);
  }

  async kill(cause: string): Promise<void> {
    this.#killedFor ??= cause;
    this.#child.kill("SIGKILL");
    await this.ended;
  }
}
