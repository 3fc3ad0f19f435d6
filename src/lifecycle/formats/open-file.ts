import { basename } from "node:path";
import { setImmediate as nextTask } from "node:timers/promises";
import { sum } from "../support/basics.ts";
import { InputError, messageOf } from "../support/errors.ts";
import { RolloutImporter } from "./codex/importer.ts";
import { RolloutFinder } from "./codex/rollout-finder.ts";
import { detect, requireRegularFile, type Detected } from "./detect.ts";
import { openRecording } from "./exported/open-recording.ts";
import { withoutBulk } from "./index/abridging.ts";
import type { Importer } from "./index/importer.ts";
import { LineFile } from "./index/line-file.ts";
import type { Snapshots } from "./index/snapshots.ts";
import { CANNOT_SHOW, cannotShowWatched, partnersOf, type FileRequest, type FileStatus } from "./index/status.ts";
import { weigh } from "./index/weight.ts";
import { unpack } from "./known/candidate.ts";
import { gatewaySetupAround } from "./openclaw/gateway-setup.ts";
import { SessionImporter } from "./openclaw/importer.ts";
import { agentOfFile, isStateFolder, type AgentPlaces } from "./openclaw/state-paths.ts";
import { learnSecretsAround } from "./openclaw/state-secrets.ts";
import type { CopiedHistory, OpenFile } from "./opened.ts";
import { FileSource } from "./source/file-source.ts";
import { pair } from "./source/pairing.ts";
import { withRuns } from "./spool/joining.ts";
import { withRequests } from "./spool/requests.ts";
import { Spool } from "./spool/spool.ts";
import { SessionLayers } from "./watch/session-layers.ts";
import { WatchedSession } from "./watch/watched-session.ts";

/** Long enough that the pauses cost nothing, and short enough for a smooth progress bar. */
const BLOCKS_PER_READ = 160;
const BLOCKS_AT_FIRST = 16;
/** A session can name many threads whose rollouts are gone. */
const RELISTING_MS = 1000;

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
  const agent = parts.length === 1 && parts[0]?.detected.format.holds === "session" ? agentOfFile(path) : undefined;
  const file = await ImportedFile.open(request, parts, opening.use(agent && layersIn(agent, snapshots)));
  opening.move();
  return file;
}

function layersIn({ stateDir, codexHomes }: AgentPlaces, snapshots: Snapshots): SessionLayers {
  const rollouts = new RolloutFinder(codexHomes);
  return new SessionLayers(
    { stateDir, rolloutsOf: (threadId) => rollouts.of(threadId, Date.now() - RELISTING_MS) },
    snapshots,
  );
}

/** Of a session or a rollout. With `onlyCounts`, its index knows nothing of the tools' results. */
export async function importerOf(
  path: string,
  detected: Detected,
  snapshots: Snapshots,
  onlyCounts = false,
): Promise<Importer> {
  const { format, readable, nameLine } = detected;
  const lines = new LineFile(readable, { nameLine, abridge: onlyCounts ? withoutBulk : undefined });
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
  /** Of a session that lies in a state folder. */
  readonly #layers?: SessionLayers;

  static async open(request: FileRequest, parts: Part[], layers?: SessionLayers): Promise<ImportedFile> {
    const isRollout = (part: Part): boolean => part.detected.format.holds === "rollout";
    const sessions = parts.filter((part) => !isRollout(part));
    const [own, first, ...rollouts] = [parts[0], ...sessions, ...parts.filter(isRollout)];
    if (!own || !first || (parts.length > 1 && sessions.length !== 1)) {
      throw new InputError(
        `A pair is one OpenClaw session and one Codex rollout, but both of these are ${sessions.length === 0 ? "rollouts" : "sessions"}`,
      );
    }
    const file = new ImportedFile(request, own, [first, ...rollouts], layers);
    await file.#show(await file.#scan(BLOCKS_AT_FIRST));
    return file;
  }

  private constructor(request: FileRequest, own: Part, parts: [Part, ...Part[]], layers?: SessionLayers) {
    this.#request = request;
    this.#own = own;
    this.#parts = parts;
    this.#layers = layers;
  }

  get isBehind(): boolean {
    return this.#layers?.hasNews ?? false;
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
    this.#layers?.[Symbol.dispose]();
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
    const { format, store } = this.#own.detected;
    const conversationId = store?.session.id ?? first.importer.id;
    const layers = progress === undefined ? this.#layers : undefined;
    await layers?.readOn(conversationId ?? "", first.importer);
    const paired = isPaired
      ? pair(
          alone,
          rollouts.map(({ importer }) => importer.conversation()),
        )
      : undefined;
    const { events = alone.events, pairedTurns } = layers?.over(alone) ?? { ...paired, ...paired?.conversation };
    const warnings = this.#parts.flatMap(({ path, importer }) =>
      importer.warnings.map((warning) => (isPaired ? `${basename(path)}: ${warning}` : warning)),
    );
    const { spool } = first;
    warnings.push(...(layers?.warnings ?? []), ...unlearnt);
    if (spool) warnings.push(...spool.warnings);
    if (isPaired && pairedTurns === 0 && progress === undefined)
      warnings.push("No turn is in both files, so they are probably not of the same conversation.");

    const files = [...this.#files, ...(layers?.files ?? [])];
    this.source = new FileSource(
      {
        events: spool ? withRuns(withRequests(events, spool.requests), spool.runs, Infinity) : events,
        around: { ...first.detected.around, gateway: gatewaySetupAround(first.path) },
      },
      sum(files, ({ size }) => size),
    );
    const recorded = (["assembly", "request"] as const).filter((need) => this.source.has(need));
    const kind = spool
      ? "spool"
      : pairedTurns !== undefined
        ? "pair"
        : format.holds === "rollout"
          ? "rollout"
          : "session";
    this.status = {
      ...this.#request,
      session: store?.session.id,
      format: format.id,
      formatName: format.name,
      title: store ? store.session.key || store.session.id : basename(this.#request.path),
      conversationId,
      messageCount: alone.messageCount,
      contextMessageCount: alone.contextMessageCount,
      warnings,
      cannotShow: layers && recorded.length > 0 ? cannotShowWatched(recorded) : CANNOT_SHOW[kind],
      progress,
      estimated: this.source.isLarge,
      sessions: store?.sessions,
      pairedTurns,
      watched: recorded.length > 0 ? recorded : undefined,
      weight: weigh(files, events, this.source.roots()),
    };
  }
}
