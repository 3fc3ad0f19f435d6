import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { HOSTS, type HostId } from "../../domain/settings/choices.ts";
import { policyOf, type HostPolicy } from "../../domain/settings/hosts.ts";
import { storedSetupShape, type Setup } from "../../domain/settings/setup.ts";
import { Serial } from "../../support/async.ts";
import { readVersioned } from "../../support/json-files.ts";
import { bindingStateShape, type BindingState } from "./binding.ts";
import { Inbox } from "./inbox.ts";
import { lockSession } from "./lock.ts";
import { Mirror } from "./mirror.ts";
import { hasConfigs, withSecrets, writeWithoutSecrets } from "./setup-file.ts";
import { supervisedShape } from "./supervised.ts";

const FORMAT_VERSION = 1;
const STATE_FILE = "session.json";

const stateShape = z.object({
  id: z.string(),
  /** Empty until the first message names the session. */
  title: z.string(),
  createdAt: z.number(),
  setup: storedSetupShape,
  /** `/new` and `/reset` start the next transcript. A replay keeps `baseId`, so that engines see the same ids. */
  transcript: z.object({
    baseId: z.string(),
    number: z.int(),
    /** How often it was started over in place. */
    resets: z.int().optional(),
    /** Where a compaction has named a successor: its id, and its file if that is in the session's folder. */
    sessionId: z.string().optional(),
    fileName: z
      .string()
      .regex(/^[^\\/]+\.jsonl$/)
      .optional(),
  }),
  binding: bindingStateShape,
  pins: z.array(z.string()),
  /** What `setup.host: "auto"` came to for the engine that was last loaded. */
  autoHost: z.enum(HOSTS).optional(),
  /** As Codex last reported it. */
  contextWindow: z.number().optional(),
  /** Of the last call, with its answer. */
  lastCallTokens: z.number().optional(),
  /** A preview's copy, which is never listed. */
  disposable: z.boolean().optional(),
  replayOf: z.object({ sessionId: z.string(), turn: z.int() }).optional(),
  /** Shared by the sessions that ran together, as those of one comparison. */
  group: z.object({ id: z.string(), title: z.string() }).optional(),
  supervised: supervisedShape.optional(),
});
export type SessionState = z.infer<typeof stateShape>;

const listedShape = stateShape
  .pick({ title: true, createdAt: true, replayOf: true, group: true, disposable: true, supervised: true })
  .extend({ binding: z.object({ threadId: z.string().optional() }) });
export type SessionListing = Omit<z.infer<typeof listedShape>, "binding"> & {
  id: string;
  /** The Codex thread that it is bound to. */
  threadId?: string;
};

export const recordingFileIn = (dir: string): string => join(dir, "recording.sqlite");

export function readSessionState(dir: string): SessionState {
  const file = join(dir, STATE_FILE);
  return withSecrets(file, readVersioned(file, FORMAT_VERSION, stateShape, "JSON"));
}

export const isSessionDir = (dir: string): boolean => [join(dir, STATE_FILE), recordingFileIn(dir)].some(existsSync);

export function listSessions(parentDir: string): SessionListing[] {
  const listingOf = (id: string): SessionListing => {
    const file = join(parentDir, id, STATE_FILE);
    try {
      const { binding, ...listed } = readVersioned(file, FORMAT_VERSION, listedShape, "JSON");
      return { id, ...listed, threadId: binding.threadId };
    } catch {
      return { id, title: "Unreadable session", createdAt: 0 };
    }
  };
  const ids = readdirSync(parentDir).filter((id) => isSessionDir(join(parentDir, id)));
  return ids.map(listingOf).toSorted((a, b) => b.createdAt - a.createdAt);
}

/** A session's folder, held by one process at a time. */
export class SessionStore {
  /** What a real gateway has shown, in place of the usual figures. */
  measured?: Pick<HostPolicy, "instructionTokens" | "extraRequestTokens">;
  readonly dir: string;
  readonly inbox: Inbox;
  readonly #lock: DatabaseSync;
  readonly #writes = new Serial();
  #state: SessionState;
  #saved?: SessionState;
  #hasLaterNotes = false;
  #mirror?: Mirror;

  static async create(parentDir: string, initial: Partial<SessionState> & { setup: Setup }): Promise<SessionStore> {
    const id = randomUUID();
    const dir = join(parentDir, id);
    await mkdir(join(dir, "workspace"), { recursive: true });
    const defaults = {
      title: "",
      pins: [],
      transcript: { baseId: id, number: 1 },
      binding: { unusable: "the first turn" },
    };
    const store = new SessionStore(dir, { ...defaults, ...initial, id, createdAt: Date.now() });
    await store.update({});
    return store;
  }

  static open(dir: string): SessionStore {
    const store = new SessionStore(dir, readSessionState(dir));
    // Which values of a config are secret may have changed since it was saved.
    if (!hasConfigs(store.setup)) store.#saved = store.#state;
    return store;
  }

  private constructor(dir: string, state: SessionState) {
    this.dir = dir;
    this.inbox = new Inbox(join(dir, "inbox"));
    this.#state = state;
    this.#lock = lockSession(dir);
  }

  get state(): Readonly<SessionState> {
    return this.#state;
  }

  get setup(): Setup {
    return this.#state.setup;
  }

  get host(): HostId {
    const { setup, autoHost = "openclaw" } = this.#state;
    return setup.host === "auto" ? autoHost : setup.host;
  }

  get policy(): HostPolicy {
    return { ...policyOf({ ...this.setup, host: this.host }), ...this.measured };
  }

  get workspace(): string {
    return this.setup.workspace ?? join(this.dir, "workspace");
  }

  /** Every engine's state is under this folder, so it belongs to this session alone. */
  get enginesDir(): string {
    return join(this.dir, "engines");
  }

  /** A copy of the history that the session started from, kept for replays. */
  get seedFile(): string {
    return join(this.dir, "seed.jsonl");
  }

  get mirror(): Mirror {
    const { sessionId, file } = this.placeOf(this.#state.transcript);
    if (this.#mirror?.sessionId !== sessionId || this.#mirror.file !== file)
      this.#mirror = new Mirror(file, sessionId, this.workspace);
    return this.#mirror;
  }

  placeOf({ baseId, number, sessionId, fileName }: SessionState["transcript"]): { sessionId: string; file: string } {
    const ownId = number === 1 ? baseId : `${baseId}-${number}`;
    return { sessionId: sessionId ?? ownId, file: join(this.dir, fileName ?? `${ownId}.jsonl`) };
  }

  /** For what the user asks for: a change that cannot be saved is refused. */
  async update(change: Partial<SessionState>): Promise<void> {
    const before = Object.fromEntries(Object.keys(change).map((key) => [key, Reflect.get(this.#state, key)]));
    this.#state = { ...this.#state, ...change };
    await this.#save().catch((error: unknown) => {
      this.#state = { ...this.#state, ...before };
      throw error;
    });
  }

  /** For what has already happened: it holds even if it cannot be saved now, and `flush` saves it later. */
  async note(change: Partial<SessionState>): Promise<void> {
    this.#state = { ...this.#state, ...change };
    await this.#save().catch(() => undefined);
  }

  /** For what changes at every turn, and is not worth a write of its own. It goes with the next, or on closing. */
  noteLater(change: Partial<SessionState>): void {
    this.#state = { ...this.#state, ...change };
    this.#hasLaterNotes = true;
  }

  bind(binding: BindingState): Promise<void> {
    return this.note({ binding });
  }

  /** Throws unless the state and the transcript are all on disk. */
  async flush(): Promise<void> {
    await this.#save();
    await this.#mirror?.flush();
  }

  async close(): Promise<void> {
    if (this.#hasLaterNotes) await this.note({});
    this.#hasLaterNotes = false;
    await this.#writes.idle();
    this.#lock.close();
  }

  #save(): Promise<void> {
    return this.#writes.run(async () => {
      const state = this.#state;
      if (isDeepStrictEqual(state, this.#saved)) return;
      await writeWithoutSecrets(join(this.dir, STATE_FILE), FORMAT_VERSION, state);
      this.#saved = state;
    });
  }
}
