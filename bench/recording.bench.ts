import { statSync } from "node:fs";
import { Host } from "../src/lifecycle/host.ts";
import { DEFAULT_SETUP } from "../src/lifecycle/session/setup.ts";
import { recordingFileIn } from "../src/lifecycle/session/store.ts";
import { writePassThrough } from "./engines.ts";
import { race, type Figure } from "./frame.ts";

const TURNS = 1000;

async function record(home: string, turns: number): Promise<{ id: string; bytes: number }> {
  const host = new Host(home);
  const session = await host.start({
    setup: { ...DEFAULT_SETUP, engine: writePassThrough(home), projection: "structured" },
  });
  for (let turn = 1; turn <= turns; turn += 1)
    await session.submit(`Note ${turn}: the build takes a while, so keep the cache.`);
  await host.close();
  return { id: session.id, bytes: statSync(recordingFileIn(session.store.dir)).size };
}

/** What the window asks for to show a session's newest turn and, with `findings`, what it asks for next. */
async function open(home: string, id: string, findings: boolean): Promise<void> {
  const host = new Host(home);
  const session = await host.open(id);
  const { entries } = await session.query("timeline", { limit: 100 });
  if (entries.at(-1)?.status !== "completed") throw new Error("The last turn did not complete");
  await session.query("rows", { list: "context", id: entries.at(-1)?.id ?? 0, limit: 100 });
  if (findings) await session.query("findings", { pins: [] });
  await host.close();
}

export default async function* recording(scratch: string): AsyncGenerator<Figure> {
  const [tenth, whole] = [await record(scratch, TURNS / 10), await record(scratch, TURNS)];
  const target = { against: "a tenth of it", atMost: 12 };
  yield { what: `${TURNS} turns, stored`, unit: "bytes", product: whole.bytes, baseline: tenth.bytes, ...target };
  const times = (findings: boolean): ReturnType<typeof race> =>
    race({ product: () => open(scratch, whole.id, findings), baseline: () => open(scratch, tenth.id, findings) }, 3);
  yield { what: `${TURNS} turns, opened`, ...(await times(false)), ...target };
  yield { what: `${TURNS} turns, opened with its findings`, ...(await times(true)), ...target };
}
