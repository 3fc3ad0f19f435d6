import { statSync } from "node:fs";
import { DEFAULT_SETUP } from "../src/lifecycle/domain/settings/setup.ts";
import { SessionManager } from "../src/lifecycle/runtime/session/manager.ts";
import { recordingFileIn } from "../src/lifecycle/runtime/store/store.ts";
import { writePassThrough } from "./engines.ts";
import { millisecondsOf, race, type Figure } from "./frame.ts";

const TURNS = 1000;

async function record(home: string, turns: number): Promise<{ id: string; bytes: number }> {
  const host = new SessionManager(home);
  const session = await host.start({
    setup: { ...DEFAULT_SETUP, engine: writePassThrough(home), projection: "structured" },
  });
  for (let turn = 1; turn <= turns; turn += 1)
    await session.submit(`Note ${turn}: the build takes a while, so keep the cache.`);
  await host.close();
  return { id: session.id, bytes: statSync(recordingFileIn(session.store.dir)).size };
}

/** What the window asks for when it shows a session. */
async function open(home: string, id: string): Promise<void> {
  const host = new SessionManager(home);
  const session = await host.open(id);
  const { entries } = await session.query("timeline", { limit: 100 });
  if (entries.at(-1)?.status !== "completed") throw new Error("The last turn did not complete");
  await session.query("rows", { list: "context", id: entries.at(-1)?.id ?? 0, limit: 100 });
  await session.query("findings", { pins: [] });
  await host.close();
}

export default async function* recording(scratch: string): AsyncGenerator<Figure> {
  const [tenth, whole] = [await record(scratch, TURNS / 10), await record(scratch, TURNS)];
  const target = { against: "a tenth of it", atMost: 12 };
  yield { what: `${TURNS} turns, stored`, unit: "bytes", product: whole.bytes, baseline: tenth.bytes, ...target };

  const opening =
    ({ id }: { id: string }) =>
    (): Promise<void> =>
      open(scratch, id);
  const [product, baseline] = [await millisecondsOf(opening(whole)), await millisecondsOf(opening(tenth))];
  yield { what: `${TURNS} turns, examined for the first time`, unit: "ms", product, baseline, ...target };
  yield {
    what: `${TURNS} turns, opened again`,
    ...(await race({ product: opening(whole), baseline: opening(tenth) }, 3)),
    ...target,
  };
}
