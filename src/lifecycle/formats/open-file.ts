import { basename } from "node:path";
import { setImmediate as nextTask } from "node:timers/promises";
import { sum } from "../support/basics.ts";
import { InputError, messageOf } from "../support/errors.ts";
import { RolloutImporter } from "./codex/importer.ts";
import { detect, requireRegularFile, type Detected } from "./detect.ts";
import { openRecording } from "./exported-recording.ts";
import type { Importer } from "./index/importer.ts";
import { LineFile } from "./index/line-file.ts";
import type { Snapshots } from "./index/snapshots.ts";
import { CANNOT_SHOW, partnersOf, type FileRequest, type FileStatus } from "./index/status.ts";
import { weigh } from "./index/weight.ts";
import { unpack } from "./known/candidate.ts";
import { SessionImporter } from "./openclaw/importer.ts";
import { isStateFolder } from "./openclaw/state-paths.ts";
import { learnSecretsAround } from "./openclaw/state-secrets.ts";
import type { CopiedHistory, OpenFile } from "./opened.ts";
import { FileSource } from "./source/file-source.ts";
import { pair } from "./source/pairing.ts";
import { withRuns } from "./spool/joining.ts";
import { Spool } from "./spool/spool.ts";
import { WatchedSession } from "./watch/watched-session.ts";

/** Long enough that the pauses cost nothing, and short enough for a smooth progress bar. */
const BLOCKS_PER_READ = 160;
const BLOCKS_AT_FIRST = 16;

/** Whatever goes wrong with a file is said with its name. */
async function naming<T>(path: string, work: () => Promise<T> | T): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const isAboutTheFile = error instanceof InputError || (error instanceof Error && "code" in error);
    throw isAboutTheFile ? new InputError(`${path} cannot be opened: ${messageOf(error)}`) : error;
  }
}

/** Reads the start of a file. Nothing in it is run, and it is never written to. */
export async function openFile(request: FileRequest, snapshots: Snapshots): Promise<OpenFile> {
  const { path, session } = request;
  const partners = partnersOf(request);
  if (isStateFolder(path)) return WatchedSession.in(request, snapshots);
  using opening = new DisposableStack();
  const parts: Part[] = [];
  for (const each of [path, ...partners]) {
    requireRegularFile(each);
    learnSecretsAround(each);
    const detected = await naming(each, () => detect(each, each === path ? session : undefined, snapshots));
    if (detected.format.holds === "recording") {
      if (partners.length === 0) return naming(path, () => openRecording(request, detected));
      throw new InputError(`${each} is a recording, which already holds both sides and cannot be paired`);
    }
    const importer = await naming(each, () => importerOf(each, detected, snapshots));
    parts.push({
      path: each,
      detected,
      importer: opening.use(importer),
      spool: opening.use(detected.spool && Spool.of(detected.spool)),
    });
  }
  const file = await ImportedFile.open(request, parts);
  opening.move();
  return file;
}

/** Of a session or a rollout. */
export async function importerOf(path: string, detected: Detected, snapshots: Snapshots): Promise<Importer> {
  const { format, readable, nameLine } = detected;
  const lines = new LineFile(readable, { nameLine });
  if (format.holds !== "rollout") return new SessionImporter(lines);
  return RolloutImporter.open(path, lines, (file) =>
    file === path ? Promise.resolve(readable) : unpack(file, snapshots),
  );
}

interface Part {
  path: string;
  detected: Detected;
  importer: Importer;
  spool?: Spool;
}

/** Another program's file, or a session with its rollouts. */
class ImportedFile implements OpenFile {
  source!: FileSource;
  status!: FileStatus;
  readonly #request: FileRequest;
  /** The session comes first. */
  readonly #parts: [Part, ...Part[]];
  readonly #own: Part;

  static async open(request: FileRequest, parts: Part[]): Promise<ImportedFile> {
    const isRollout = (part: Part): boolean => part.detected.format.holds === "rollout";
    const sessions = parts.filter((part) => !isRollout(part));
    const [own, first, ...rollouts] = [parts[0], ...sessions, ...parts.filter(isRollout)];
    if (!own || !first || (parts.length > 1 && sessions.length !== 1)) {
      throw new InputError(
        `A pair is one OpenClaw session and one Codex rollout, but both of these are ${sessions.length === 0 ? "rollouts" : "sessions"}`,
      );
    }
    const file = new ImportedFile(request, own, [first, ...rollouts]);
    await file.#show(await file.#scan(BLOCKS_AT_FIRST));
    return file;
  }

  private constructor(request: FileRequest, own: Part, parts: [Part, ...Part[]]) {
    this.#request = request;
    this.#own = own;
    this.#parts = parts;
  }

  get canReadOn(): boolean {
    const isInPlace = ({ path, detected, importer }: Part): boolean =>
      detected.readable === path && importer.files.at(-1)?.isStill(path) === true;
    return this.#parts.every(isInPlace);
  }

  async readOn(): Promise<void> {
    const progress = await this.#scan(BLOCKS_PER_READ);
    // What is on show stays still until all has been read.
    if (progress === undefined) await this.#show(progress);
    else this.status = { ...this.status, progress };
  }

  history(before = Infinity): CopiedHistory {
    const { entries, warnings } = this.#parts[0].importer.history(this.source.eventsFrom(before));
    const { title, sessions = [], warnings: ofFile } = this.status;
    const isChoice = this.#request.session === undefined && sessions.length > 1;
    const choice = isChoice ? [`The store holds ${sessions.length} sessions; this is the newest, ${title}.`] : [];
    return { entries, warnings: [...ofFile, ...warnings, ...choice] };
  }

  [Symbol.dispose](): void {
    for (const each of this.#parts.flatMap(({ importer, spool }) => [importer, spool])) each?.[Symbol.dispose]();
  }

  get #files(): LineFile[] {
    return this.#parts.flatMap(({ importer }) => importer.files);
  }

  /** Undefined once everything has been read. Other work gets a turn after each block. */
  async #scan(blocks: number): Promise<number | undefined> {
    let left = blocks;
    for (const { path, importer } of this.#parts) {
      while (left > 0 && (await naming(path, () => importer.scan()))) {
        left -= 1;
        await nextTask();
      }
    }
    return left > 0 ? undefined : sum(this.#files, ({ scanned }) => scanned) / sum(this.#files, ({ size }) => size);
  }

  async #show(progress: number | undefined): Promise<void> {
    const [first, ...rollouts] = this.#parts;
    const isPaired = rollouts.length > 0;
    const unlearnt = new Set(this.#parts.flatMap(({ path }) => learnSecretsAround(path).warnings));
    const alone = await naming(first.path, () => first.importer.conversation());
    const { conversation, pairedTurns } = isPaired
      ? pair(
          alone,
          rollouts.map(({ importer }) => importer.conversation()),
        )
      : { conversation: alone, pairedTurns: undefined };
    const { format, store } = this.#own.detected;
    const warnings = this.#parts.flatMap(({ path, importer }) =>
      importer.warnings.map((warning) => (isPaired ? `${basename(path)}: ${warning}` : warning)),
    );
    const { spool } = first;
    warnings.push(...unlearnt);
    if (spool) warnings.push(...spool.warnings);
    if (pairedTurns === 0 && progress === undefined)
      warnings.push("No turn is in both files, so they are probably not of the same conversation.");

    this.source = new FileSource(
      spool ? { events: withRuns(conversation.events, spool.runs, Infinity) } : conversation,
      sum(this.#files, ({ size }) => size),
    );
    this.status = {
      ...this.#request,
      session: store?.session.id,
      format: format.id,
      formatName: format.name,
      title: store ? store.session.key || store.session.id : basename(this.#request.path),
      conversationId: store?.session.id ?? first.importer.id,
      messageCount: conversation.messageCount,
      contextMessageCount: conversation.contextMessageCount,
      warnings,
      cannotShow: CANNOT_SHOW[spool ? "spool" : isPaired ? "pair" : format.holds === "rollout" ? "rollout" : "session"],
      progress,
      estimated: this.source.isLarge,
      sessions: store?.sessions,
      pairedTurns,
      watched: spool && ["assembly"],
      weight: weigh(this.#files, conversation.events, this.source.roots()),
    };
  }
}
