import { execFile } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { MEGABYTE } from "../../../support/bytes.ts";
import { digest, parseRecord } from "../../../support/values.ts";
import { isInCatalog } from "./catalog.ts";
import type { Launch, LocalLaunch } from "./launch.ts";
import type { Lease } from "./pool.ts";
import type { CodexHost } from "./session-threads.ts";

const LISTING_TIMEOUT_MS = 10_000;
const WITHOUT_TOOLS = {
  tool_mode: null,
  multi_agent_version: null,
  apply_patch_tool_type: null,
  experimental_supported_tools: [],
};

const catalogShape = z.object({
  models: z.array(z.looseObject({ slug: z.string() })),
});

interface BareCatalog {
  file: string;
  models: string[];
}

/** Undefined for a Codex that will not print its catalog. */
async function writeBareCatalog({ command, env, dir }: LocalLaunch): Promise<BareCatalog | undefined> {
  await mkdir(dir, { recursive: true });
  const options = { env, timeout: LISTING_TIMEOUT_MS, maxBuffer: 64 * MEGABYTE };
  const printed = await new Promise<string>((resolve) =>
    execFile(command, ["debug", "models", "--bundled"], options, (_error, stdout) => resolve(stdout)).stdin?.end(),
  );
  const { data: catalog } = catalogShape.safeParse(parseRecord(printed));
  if (!catalog) return undefined;
  const file = join(dir, `models-without-tools-${digest(command)}.json`);
  await writeFileAtomic(
    file,
    JSON.stringify({ models: catalog.models.map((each) => ({ ...each, ...WITHOUT_TOOLS })) }),
  );
  return { file, models: catalog.models.map(({ slug }) => slug) };
}

/**
 * Codex's catalog gives its models tools that no setting takes away, and is read only as Codex starts. So their side
 * threads run on a second app-server, whose catalog is the same but for those tools.
 */
export class SideServer {
  readonly #host: CodexHost;
  #catalog?: { command: string; written: Promise<BareCatalog | undefined> };
  #lease?: Lease;

  constructor(host: CodexHost) {
    this.#host = host;
  }

  /** Undefined where the session's own app-server will do, or is the only one to be had. */
  async leaseFor(model: string | null | undefined): Promise<Lease | undefined> {
    const { pool, onFrame, store } = this.#host;
    const own = await this.#host.placement().launch();
    if (!model || "url" in own || store.state.supervised) return undefined;
    if (this.#catalog?.command !== own.command)
      this.#catalog = { command: own.command, written: writeBareCatalog(own) };
    const catalog = await this.#catalog.written;
    if (!catalog || !isInCatalog(model, catalog.models)) return undefined;

    const launch: Launch = { ...own, args: [...own.args, "-c", `model_catalog_json=${JSON.stringify(catalog.file)}`] };
    const previous = this.#lease;
    if (previous?.serves(launch)) return previous;
    const lease = (this.#lease = pool.lease(launch, onFrame));
    await previous?.release();
    return lease;
  }

  async close(): Promise<void> {
    await this.#lease?.release();
    this.#lease = undefined;
  }
}
