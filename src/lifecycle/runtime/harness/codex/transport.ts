import { spawn } from "node:child_process";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { TIMED_OUT, within } from "../../../support/async.ts";
import { messageOf } from "../../../support/errors.ts";
import { splitLines } from "../../../support/lines.ts";
import { makeScratchFolder } from "../../../support/scratch.ts";
import { lowerPriority } from "../../../support/spawn.ts";
import type { Launch, LocalLaunch, RemoteLaunch } from "./launch.ts";
import type { TraceFolder } from "./traces.ts";

const EXIT_GRACE_MS = 2000;

/** Node's takes headers, which the browser's type does not know. */
type NodeWebSocket = new (url: string, options: { headers: Record<string, string> }) => WebSocket;

export interface TransportListener {
  onMessage(json: string): void;
  onStderr(line: string): void;
}

/** Carries JSON messages to and from an app-server. */
export interface Transport extends TraceFolder {
  readonly description: string;
  /** Resolves with the cause once nothing more can arrive. */
  readonly closed: Promise<string>;
  send(json: string): void;
  /** `now` gives the server no chance to finish. */
  close(when: "now" | "gracefully"): Promise<void>;
}

export function openTransport(launch: Launch, listener: TransportListener): Transport {
  return "url" in launch ? openSocket(launch, listener) : startProcess(launch, listener);
}

function startProcess({ command, args, env, dir, inBackground }: LocalLaunch, listener: TransportListener): Transport {
  const traceRoot = makeScratchFolder(join(dir, "traces"));
  const child = spawn(command, args, { cwd: dir, env: { ...env, CODEX_ROLLOUT_TRACE_ROOT: traceRoot } });
  if (inBackground && child.pid) lowerPriority(child.pid);
  // A write to a dead process fails; its exit says why.
  child.stdin.on("error", () => undefined);

  let lastWords = "";
  let unreadable: string | undefined;
  const drained = Promise.all([
    forEachLine(child.stdout, (line) => listener.onMessage(line)),
    forEachLine(child.stderr, (line) => listener.onStderr((lastWords = stripVTControlCharacters(line)))),
  ]).catch((error: unknown) => {
    unreadable = `Codex's output could not be read: ${messageOf(error)}`;
    child.kill("SIGKILL");
  });
  const closed = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`Codex could not be started from ${command}: ${error.message}`));
    child.on("exit", (code, signal) => {
      // A grandchild can keep the pipes open, so do not wait for their end for long.
      void within(EXIT_GRACE_MS / 10, drained).then(() =>
        resolve(
          unreadable ??
            (signal ? `Codex was killed by ${signal}` : `Codex exited with status ${code}. ${lastWords}`.trim()),
        ),
      );
    });
  });

  return {
    description: `${command} (pid ${child.pid})`,
    traceRoot,
    closed,
    send: (json) => void child.stdin.write(`${json}\n`),
    async close(when) {
      child.stdin.end();
      if (when === "now" || (await within(EXIT_GRACE_MS, closed)) === TIMED_OUT) child.kill("SIGKILL");
      await closed;
    },
    // Whatever cannot be removed now goes when the next app-server starts.
    removeTraces: (path = traceRoot) => rm(path, { recursive: true, force: true }).catch(() => undefined),
  };
}

async function forEachLine(stream: AsyncIterable<Uint8Array>, onLine: (line: string) => void): Promise<void> {
  for await (const line of splitLines(stream)) if (line.trim() !== "") onLine(line);
}

function openSocket({ url, token, traceRoot }: RemoteLaunch, listener: TransportListener): Transport {
  const socket = new (WebSocket as unknown as NodeWebSocket)(url, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
  const opened = new Promise((resolve) => socket.addEventListener("open", resolve));
  const { promise: closed, resolve: end } = Promise.withResolvers<string>();
  socket.addEventListener("message", (event) => listener.onMessage(String(event.data)));
  socket.addEventListener("error", () => end(`The connection to ${url} failed`));
  socket.addEventListener("close", () => end(`The connection to ${url} was closed`));
  return {
    description: url,
    traceRoot,
    closed,
    send: (json) => void opened.then(() => socket.send(json)),
    async close() {
      // A server that hangs would never answer the closing handshake.
      socket.close();
      end(`The connection to ${url} was closed`);
    },
    removeTraces: async () => undefined,
  };
}
