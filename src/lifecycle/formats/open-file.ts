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
import { CANNOT_SHOW, type FileRequest, type FileStatus } from "./index/status.ts";
import { unpack } from "./known/candidate.ts";
import { SessionImporter } from "./openclaw/importer.ts";
import type { CopiedHistory, OpenFile } from "./opened.ts";
import { FileSource } from "./source/file-source.ts";
import { pair } from "./source/pairing.ts";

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
  const { path, session, pairedWith } = request;
  using opening = new DisposableStack();
  const parts: Part[] = [];
  for (const each of pairedWith === undefined ? [path] : [path, pairedWith]) {
    requireRegularFile(each);
    const detected = await naming(each, () => detect(each, each === path ? session : undefined, snapshots));
    if (detected.format.holds === "recording") {
      if (pairedWith === undefined) return naming(path, () => openRecording(request, detected));
      throw new InputError(`${each} is a recording, which already holds both sides and cannot be paired`);
    }
    const lines = new LineFile(detected.readable, { nameLine: detected.nameLine });
    const importer =
      detected.format.holds === "rollout"
        ? await naming(each, () =>
            RolloutImporter.open(each, lines, (file) =>
              file === each ? Promise.resolve(detected.readable) : unpack(file, snapshots),
            ),
          )
        : new SessionImporter(lines);
    parts.push({ path: each, detected, importer: opening.use(importer) });
  }
  const file = await ImportedFile.open(request, parts);
  opening.move();
  return file;
}

interface Part {
  path: string;
  detected: Detected;
  importer: Importer;
}

/** Another program's file, or a session with its rollout. */
class ImportedFile implements OpenFile {
  source!: FileSource;
  status!: FileStatus;
  readonly #request: FileRequest;
  /** The session comes first. */
  readonly #parts: [Part, Part?];
  readonly #own: Part;

  static async open(request: FileRequest, [own, other]: Part[]): Promise<ImportedFile> {
    const isRollout = (part?: Part): boolean => part?.detected.format.holds === "rollout";
    if (!own || (other && isRollout(own) === isRollout(other))) {
      throw new InputError(
        `A pair is one OpenClaw session and one Codex rollout, but both of these are ${isRollout(own) ? "rollouts" : "sessions"}`,
      );
    }
    const file = new ImportedFile(request, own, other && isRollout(own) ? [other, own] : [own, other]);
    await file.#show(await file.#scan(BLOCKS_AT_FIRST));
    return file;
  }

  private constructor(request: FileRequest, own: Part, parts: [Part, Part?]) {
    this.#request = request;
    this.#own = own;
    this.#parts = parts;
  }

  get canReadOn(): boolean {
    const isInPlace = ({ path, detected, importer }: Part): boolean =>
      detected.readable === path && importer.files.at(-1)?.isStill(path) === true;
    return this.#present.every(isInPlace);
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
    for (const { importer } of this.#present) importer[Symbol.dispose]();
  }

  get #present(): Part[] {
    return this.#parts.filter((part) => part !== undefined);
  }

  get #files(): LineFile[] {
    return this.#present.flatMap(({ importer }) => importer.files);
  }

  /** Undefined once everything has been read. Other work gets a turn after each block. */
  async #scan(blocks: number): Promise<number | undefined> {
    let left = blocks;
    for (const { path, importer } of this.#present) {
      while (left > 0 && (await naming(path, () => importer.scan()))) {
        left -= 1;
        await nextTask();
      }
    }
    return left > 0 ? undefined : sum(this.#files, ({ scanned }) => scanned) / sum(this.#files, ({ size }) => size);
  }

  async #show(progress: number | undefined): Promise<void> {
    const [first, rollout] = this.#parts;
    const alone = await naming(first.path, () => first.importer.conversation());
    const { conversation, pairedTurns } = rollout
      ? pair(alone, rollout.importer.conversation())
      : { conversation: alone, pairedTurns: undefined };
    const { format, store } = this.#own.detected;
    const warnings = this.#present.flatMap(({ path, importer }) =>
      importer.warnings.map((warning) => (rollout ? `${basename(path)}: ${warning}` : warning)),
    );
    if (pairedTurns === 0 && progress === undefined)
      warnings.push("No turn is in both files, so they are probably not of the same conversation.");

    this.source = new FileSource(
      conversation,
      sum(this.#files, ({ size }) => size),
    );
    this.status = {
      ...this.#request,
      session: store?.session.id,
      format: format.id,
      formatName: format.name,
      title: store ? store.session.key || store.session.id : basename(this.#request.path),
      messageCount: conversation.messageCount,
      contextMessageCount: conversation.contextMessageCount,
      warnings,
      cannotShow: CANNOT_SHOW[rollout ? "pair" : format.holds === "rollout" ? "rollout" : "session"],
      progress,
      estimated: this.source.isLarge,
      sessions: store?.sessions,
      pairedTurns,
    };
  }
}
