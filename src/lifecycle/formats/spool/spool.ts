import { basename, dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import { ENGINE_METHODS } from "../../domain/engine/methods.ts";
import { assemblyShape, compactResultShape, engineInfoShape } from "../../domain/engine/shapes.ts";
import { firstWhere } from "../../support/basics.ts";
import { InputError, messageOf, type ErrorData } from "../../support/errors.ts";
import { namesIn } from "../../support/files.ts";
import { describeIssues } from "../../support/validation.ts";
import type { Fields } from "../index/line-file.ts";
import { SPOOL_SUFFIX, spoolPrefixOf } from "./records.ts";
import { SpoolFile, type CallEdge } from "./spool-file.ts";

const KINDS = [...ENGINE_METHODS, "engine", "dispose", "hook", "request"] as const;
/** Enough for the turns that one rule looks at together. */
const KEPT_PAYLOADS = 64;

export interface Call {
  kind: (typeof KINDS)[number];
  /** In its run, from 1. */
  number: number;
  startedAt: number;
  /** Null for as long as the spool has no end for it. */
  endedAt: number | null;
  error: ErrorData | null;
  input(): Fields;
  /** Its input without the messages, which is far less to read. */
  outline(): Fields;
  output(): unknown;
}

/** The calls that OpenClaw made for one turn or one compaction, or else one hook. */
export interface Run {
  calls: Call[];
  startedAt: number;
  /** When it was last heard of. */
  endedAt: number;
}

/** A session's files in a folder, the oldest first. */
export function spoolFilesOf(dir: string, sessionId: string, names = namesIn(dir)): string[] {
  const prefix = spoolPrefixOf(sessionId);
  const firstName = (passes: (name: string) => boolean): number =>
    firstWhere(names.length, (at) => passes(names[at] ?? ""));
  return names
    .slice(
      firstName((name) => name >= prefix),
      firstName((name) => name > prefix && !name.startsWith(prefix)),
    )
    .flatMap((name) => (name.endsWith(SPOOL_SUFFIX) ? join(dir, name) : []));
}

/** With the other files of its session, if it still has the name that the recorder gave it. */
export function withSiblings(path: string, sessionId: string): string[] {
  const all = spoolFilesOf(dirname(path), sessionId);
  return all.includes(path) ? all : [path];
}

/** OpenClaw takes a result as it comes, but no view could show one that breaks the contract. */
function faultIn(kind: Call["kind"], end: CallEdge): string | undefined {
  const shape = { assemble: assemblyShape, compact: compactResultShape, engine: engineInfoShape }[kind as string];
  if (!shape) return undefined;
  if (!end.isSound) return "one of its messages is not well-formed";
  const { error } = shape.safeParse(kind === "engine" ? (Object(end.outline()) as Fields).info : end.outline());
  return error && describeIssues(error);
}

/** What the recorder wrote of one session. */
export class Spool implements Disposable {
  /** By path. */
  readonly #files = new Map<string, SpoolFile>();
  readonly #runs = new Map<string, Run>();
  readonly #requests: Call[] = [];
  readonly #open = new Map<string, { call: Call; run: Run }>();
  readonly #payloads = new LRUCache<CallEdge, { value: unknown }>({
    max: KEPT_PAYLOADS,
    memoMethod: (event) => ({ value: event.payload() }),
  });
  readonly #problems = new Map<string, string>();

  /** Throws if it cannot be read. */
  static of(paths: string[]): Spool {
    const spool = new Spool();
    for (const _ of spool.read(paths));
    const [problem] = spool.#problems.values();
    if (problem === undefined || spool.#runs.size > 0) return spool;
    spool[Symbol.dispose]();
    throw new InputError(problem);
  }

  get runs(): Run[] {
    return [...this.#runs.values()].toSorted((a, b) => a.startedAt - b.startedAt);
  }

  /** The model calls that it saw, in the order in which they began. */
  get requests(): Call[] {
    return this.#requests.toSorted((a, b) => a.startedAt - b.startedAt);
  }

  get session(): SpoolFile["session"] {
    return this.#files.values().find(({ session }) => session)?.session;
  }

  get warnings(): string[] {
    const ofFiles = [...this.#files].flatMap(([path, { warnings }]) => warnings.map((each) => [path, each]));
    return [...ofFiles, ...this.#problems].map(([path = "", warning]) => `${basename(path)}: ${warning}`);
  }

  /** Reads what is new in `paths`, and yields after each block. A file that cannot be read costs only itself. */
  *read(paths: string[]): Generator<void> {
    for (const path of paths.filter((each) => !this.#problems.has(each))) {
      try {
        const file = this.#files.get(path) ?? new SpoolFile(path);
        this.#files.set(path, file);
        while (file.scan((event) => this.#take(event))) yield;
      } catch (error) {
        this.#problems.set(path, messageOf(error));
      }
    }
  }

  [Symbol.dispose](): void {
    for (const file of this.#files.values()) file[Symbol.dispose]();
  }

  #take(event: CallEdge): void {
    const payload = (): unknown => this.#payloads.memo(event).value;
    const key = `${event.run} ${event.call}`;
    if (event.type === "start") {
      const kind = KINDS.find((each) => each === event.kind);
      if (
        !kind ||
        !(event.isSound || kind === "request") ||
        (kind === "assemble" && !Array.isArray((event.outline() as Fields).messages))
      )
        return;
      const input = (): Fields => payload() as Fields;
      const call: Call = {
        kind,
        number: event.call,
        startedAt: event.at,
        endedAt: null,
        error: null,
        input,
        outline: () => event.outline() as Fields,
        output: () => undefined,
      };
      const run = this.#runs.get(event.run) ?? { calls: [], startedAt: event.at, endedAt: event.at };
      run.calls.push(call);
      run.endedAt = Math.max(run.endedAt, event.at);
      if (kind === "request") this.#requests.push(call);
      else this.#runs.set(event.run, run);
      this.#open.set(key, { call, run });
      return;
    }
    const { call, run } = this.#open.get(key) ?? {};
    if (!call || !run) return;
    this.#open.delete(key);
    [call.endedAt, run.endedAt] = [event.at, Math.max(run.endedAt, event.at)];
    const fault = event.error ? undefined : faultIn(call.kind, event);
    const invalid = fault && {
      name: "InvalidResultError",
      message: `${call.kind} returned an invalid result: ${fault}`,
    };
    call.error = event.error ?? (invalid || null);
    if (!call.error) call.output = payload;
  }
}
