import { projectContextEngineAssemblyForCodex } from "../src/lifecycle/app/index.ts";
import { DEFAULT_SETUP, type Setup } from "../src/lifecycle/domain/settings/setup.ts";
import { SessionManager } from "../src/lifecycle/runtime/session/manager.ts";
import { writePassThrough } from "./engines.ts";
import { race, type Figure } from "./frame.ts";
import { messageAt } from "./sessions.ts";

// What each projection costs on the model's side: 40 turns through real Codex, read from the captured requests.

const TURNS = 40;
const MESSAGE_CHARS = 400;
/** The sliding window then holds about ten turns. */
const WINDOW_BUDGET = 4200;

const markOf = (role: string, turn: number): string => `${role}-${turn}-mark`;
const messageOf = (role: string, turn: number): string =>
  markOf(role, turn).padEnd(MESSAGE_CHARS, " The build takes a while, so the cache is worth keeping.");

interface Measured {
  lastRequestBytes: number;
  cacheKeys: number;
  uncachedTokens: number;
  /** The messages that the engine left out of its last assembly, and how many of them the request has all the same. */
  dropped: number;
  droppedButSent: number;
}

async function converse(manager: SessionManager, setup: Partial<Setup>): Promise<Measured> {
  const session = await manager.start({ setup: { ...DEFAULT_SETUP, ...setup } });
  const earlier: string[] = [];
  let rootId = 0;
  for (let turn = 1; turn <= TURNS; turn += 1) {
    const script = [{ text: messageOf("reply", turn) }];
    ({ spanId: rootId } = await session.submit(messageOf("prompt", turn), { script }));
    if (turn < TURNS) earlier.push(markOf("prompt", turn), markOf("reply", turn));
  }
  const [request] = await session.query("requests", { rootId });
  const assembly = await session.query("turnText", { turn: TURNS, of: "assembly" });
  const dropped = earlier.filter((mark) => !assembly?.includes(mark));
  const sent = await session.query("inRequest", { rootId, texts: dropped });
  if (!request?.bytes || !sent) throw new Error(`The request of turn ${TURNS} was not captured`);

  const { promptCacheKeys, inputTokens, cachedTokens } = await session.query("costs", undefined);
  return {
    lastRequestBytes: request.bytes,
    cacheKeys: promptCacheKeys,
    uncachedTokens: inputTokens - cachedTokens,
    dropped: dropped.length,
    droppedButSent: sent.found.filter(Boolean).length,
  };
}

async function projecting(): Promise<Figure> {
  const assembledMessages = Array.from({ length: 10_000 }, (_unused, index) => messageAt(index));
  const params = { assembledMessages, originalHistoryMessages: [], prompt: "Go on.", tokenBudget: 1_000_000 };
  const times = await race({
    product: () => projectContextEngineAssemblyForCodex(params),
    baseline: () => JSON.stringify(assembledMessages),
  });
  return { what: "projecting 10,000 messages, up to the largest cap", ...times, against: "JSON.stringify", atMost: 1 };
}

export default async function* projection(scratch: string): AsyncGenerator<Figure> {
  yield await projecting();
  const passThrough = writePassThrough(scratch);
  const windowed = { engine: "sliding-window", tokenBudget: WINDOW_BUDGET };
  const cases: { name: string; setup: Partial<Setup>; atMost?: { size?: number; keys?: number; leaked?: number } }[] = [
    { name: "pass-through, per-turn", setup: { engine: passThrough, projection: "per-turn" } },
    {
      name: "pass-through, structured",
      setup: { engine: passThrough, projection: "structured" },
      atMost: { size: 1.1, keys: 1 },
    },
    { name: "sliding window, per-turn", setup: { ...windowed, projection: "per-turn" } },
    { name: "sliding window, structured", setup: { ...windowed, projection: "structured" }, atMost: { leaked: 0 } },
  ];

  const manager = new SessionManager(scratch);
  try {
    const legacy = await converse(manager, { engine: "legacy" });
    for (const { name, setup, atMost } of cases) {
      const run = await converse(manager, setup);
      const figure = (what: string, unit: string, key: keyof Measured): Figure => ({
        what: `${name}: ${what}`,
        unit,
        product: run[key],
        baseline: legacy[key],
        against: "legacy",
      });
      yield { ...figure(`request at turn ${TURNS}`, "bytes", "lastRequestBytes"), atMost: atMost?.size };
      yield { ...figure("prompt-cache keys", "keys", "cacheKeys"), atMost: atMost?.keys };
      yield figure("input not cached, all turns", "tokens", "uncachedTokens");
      if (setup.engine === passThrough) continue;
      const leaked = figure("dropped but still sent", "messages", "droppedButSent");
      yield { ...leaked, baseline: run.dropped, against: "those dropped", atMost: atMost?.leaked };
    }
  } finally {
    await manager.close();
  }
}
