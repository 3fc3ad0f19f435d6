import type { ChildProcess } from "node:child_process";
import { setImmediate as nextTask } from "node:timers/promises";
import { Worker, type MessagePort } from "node:worker_threads";
import {
  AbstractMessageReader,
  AbstractMessageWriter,
  createMessageConnection,
  type DataCallback,
  type Message,
  type MessageConnection,
} from "vscode-jsonrpc/node";
import { Serial } from "./async.ts";
import { Sharing } from "./sharing.ts";
import { deepCopy, snapshot } from "./snapshot.ts";

class Inbox extends AbstractMessageReader {
  deliver: DataCallback = () => undefined;
  listen(callback: DataCallback): { dispose(): void } {
    this.deliver = callback;
    return { dispose: () => (this.deliver = () => undefined) };
  }
}

class Outbox extends AbstractMessageWriter {
  readonly write: (message: Message) => Promise<void>;
  constructor(send: (message: Message) => Promise<void> | void) {
    super();
    this.write = async (message) => send(message);
  }
  end(): void {}
}

/** JSON-RPC over anything that carries whole messages. What arrives is given to `deliver`. */
export function connectionOver(send: (message: Message) => Promise<void> | void): {
  connection: MessageConnection;
  deliver(message: Message): void;
} {
  const inbox = new Inbox();
  return {
    connection: createMessageConnection(inbox, new Outbox(send)),
    deliver: (message) => inbox.deliver(message),
  };
}

export interface Channel {
  connection: MessageConnection;
  /** Frees the images and histories that both ends keep so as not to send them again. */
  forget(): void;
}

interface Wire {
  end: "parent" | "child";
  source: { on(event: "message", listener: (frame: unknown) => void): unknown };
  /** Resolves when there is room for more. */
  send(frame: object): Promise<void>;
  beforeSending?(message: Message): Message;
  afterReceiving?(message: Message): Message;
}

function channelOn(wire: Wire): Channel {
  const sharing = new Sharing(wire.end);
  const queue = new Serial();
  let queued = 0;

  /** Images go one by one, so that they are never all in a buffer. Anything else goes at once, as before a crash. */
  async function send(frames: object[]): Promise<void> {
    const [only] = frames;
    if (only && frames.length === 1 && queued === 0) return wire.send(only);
    queued += 1;
    await queue
      .run(async () => {
        for (const frame of frames) await wire.send(frame);
      })
      .finally(() => (queued -= 1));
  }

  const { connection, deliver } = connectionOver((message) =>
    send(sharing.framesOf(wire.beforeSending?.(message) ?? message)).catch((error: unknown) => {
      sharing.forgetLists();
      throw error;
    }),
  );
  wire.source.on("message", (frame: unknown) => {
    const { message, answer } = sharing.take(frame) as { message?: Message; answer?: object };
    if (answer) void send([answer]);
    if (message) deliver(wire.afterReceiving?.(message) ?? message);
  });
  return { connection, forget: () => void send([sharing.releaseAll()]) };
}

/** Between threads. It carries whatever can be cloned. */
export const portChannel = (port: MessagePort | Worker): Channel =>
  channelOn({
    end: port instanceof Worker ? "parent" : "child",
    source: port,
    // oxlint-disable-next-line unicorn/require-post-message-target-origin
    send: (frame) => (port.postMessage(frame), nextTask()),
  });

/** Between processes. It carries JSON, and the child gets copies that it may change. */
export const processChannel = (other: ChildProcess | NodeJS.Process): Channel =>
  channelOn({
    end: other === process ? "child" : "parent",
    source: other,
    // A write to a dead process fails; its exit says why.
    send: (frame) => new Promise((resolve) => other.send?.(frame, undefined, undefined, () => resolve())),
    beforeSending: snapshot,
    afterReceiving: other === process ? deepCopy : undefined,
  });
