import { channel } from "node:diagnostics_channel";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentMessage } from "../src/lifecycle/domain/engine/messages.ts";
import { placesIn } from "../src/lifecycle/formats/spool/records.ts";
import { sizeOfFolder } from "../src/lifecycle/support/files.ts";
import { Watcher } from "../src/lifecycle/workflows/watch/watcher.ts";
import { GatewayRecorder } from "../src/recorder/gateway-recorder.ts";
import { median, millisecondsOf, type Figure } from "./frame.ts";
import { messageAt } from "./sessions.ts";

const HISTORY = 2000;
const MESSAGES_PER_TURN = 10;
const TURNS = 30;
const SESSIONS = 1000;
const IDLE_MS = 15_000;

type Params = { sessionId: string; messages?: AgentMessage[] };
type Engine = Record<
  "bootstrap" | "maintain" | "assemble" | "commitTurn" | "dispose",
  (params: Params) => Promise<Params>
>;

function passThrough(): Engine {
  const pass = async (params: Params): Promise<Params> => params;
  return { bootstrap: pass, maintain: pass, assemble: pass, commitTurn: pass, dispose: pass };
}

/** Of this thread, which is the one that a gateway's turn waits for. */
async function cpuMsOf(
  work: () => Promise<unknown>,
  usage: "threadCpuUsage" | "cpuUsage" = "threadCpuUsage",
): Promise<number> {
  const before = process[usage]();
  await work();
  const { user, system } = process[usage](before);
  return (user + system) / 1000;
}

/** Turns as the built-in runtime runs them, which assembles twice, from a history that it has just read anew. */
async function recordTurns(dir: string, history: number): Promise<{ firstMs: number; ms: number; bytes: number }> {
  const registration = { factory: passThrough };
  const api = { logger: console, on: (): void => undefined };
  new GatewayRecorder(dir).register(api, () => [{ contextEngines: new Map([["bench", registration]]) }]);
  const [times, sizes] = [[] as number[], [] as number[]];
  for (let turn = 0; turn <= TURNS; turn += 1) {
    const all = Array.from({ length: history + (turn + 1) * MESSAGES_PER_TURN }, (_unused, index) => messageAt(index));
    const messages = JSON.parse(JSON.stringify(all)) as AgentMessage[];
    const [said, session] = [messages.splice(-MESSAGES_PER_TURN), { sessionId: "bench" }];
    const play = async (engine: Engine): Promise<void> => {
      await engine.bootstrap(session).then(engine.maintain);
      await engine.assemble({ ...session, messages }).then(engine.assemble);
      await engine.commitTurn({ ...session, messages: said });
      await engine.maintain(session).then(engine.dispose);
    };
    times.push((await cpuMsOf(() => play(registration.factory()))) - (await cpuMsOf(() => play(passThrough()))));
    sizes.push(await sizeOfFolder(placesIn(dir).spool));
  }
  return {
    firstMs: times[0] ?? NaN,
    ms: median(times.slice(1)),
    bytes: ((sizes.at(-1) ?? 0) - (sizes[0] ?? 0)) / TURNS,
  };
}

/** A request that grows by a turn each time, as it comes over Node's channels. Returns the time that a later one takes. */
async function recordRequests(dir: string, history: number): Promise<number> {
  const hooks = new Map<string, (event: unknown, context: unknown) => void>();
  new GatewayRecorder(dir).register({ logger: console, on: (name, hook) => hooks.set(name, hook) }, () => [
    { contextEngines: new Map() },
  ]);
  hooks.get("gateway_start")?.({}, {});
  const times: number[] = [];
  for (let turn = 0; turn <= TURNS; turn += 1) {
    const input = Array.from({ length: history + turn * MESSAGES_PER_TURN }, (_unused, index) => messageAt(index));
    const chunk = Buffer.from(JSON.stringify({ model: "bench", input }));
    const request = { method: "POST", path: "/v1/responses", headers: ["traceparent", `00-0-${turn}-01`] };
    const send = async (): Promise<void> => {
      hooks.get("model_call_started")?.({ callId: turn, sessionId: "bench" }, { trace: { spanId: String(turn) } });
      for (const name of ["create", "bodyChunkSent", "trailers"])
        channel(`undici:request:${name}`).publish({ request, chunk });
    };
    times.push(await cpuMsOf(send));
  }
  hooks.get("gateway_stop")?.({}, {});
  return median(times.slice(1));
}

/** A store that stays open, as while OpenClaw runs. Returns what adds a turn to one of its sessions. */
function writeStore(dir: string, closing: DisposableStack): (session: number) => void {
  mkdirSync(join(dir, "agents", "main", "agent"), { recursive: true });
  const db = closing.use(new DatabaseSync(join(dir, "agents", "main", "agent", "openclaw-agent.sqlite")));
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; CREATE TABLE transcript_events
    (session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER, PRIMARY KEY (session_id, seq))`);
  const insert = db.prepare("INSERT INTO transcript_events VALUES (?, ?, ?, ?)");
  const lengths = new Map<number, number>();
  return (session) => {
    const from = lengths.get(session) ?? 0;
    db.exec("BEGIN");
    if (from === 0) insert.run(`s${session}`, 0, JSON.stringify({ type: "session", version: 4 }), Date.now());
    for (let index = from; index < from + MESSAGES_PER_TURN; index += 1) {
      const place = { id: `m${index}`, parentId: index > 0 ? `m${index - 1}` : null, timestamp: new Date() };
      insert.run(
        `s${session}`,
        index + 1,
        JSON.stringify({ type: "message", ...place, message: messageAt(index) }),
        Date.now(),
      );
    }
    db.exec("COMMIT");
    lengths.set(session, from + MESSAGES_PER_TURN);
  };
}

async function* watchingStore(dir: string): AsyncGenerator<Figure> {
  using closing = new DisposableStack();
  const addTurn = writeStore(dir, closing);
  for (let session = 0; session < SESSIONS; session += 1) for (let turn = 0; turn < 3; turn += 1) addTurn(session);
  for (let turn = 0; turn < HISTORY / MESSAGES_PER_TURN; turn += 1) addTurn(0);

  const stopping = new AbortController();
  let told = Promise.withResolvers<void>();
  await using watcher = new Watcher(
    dir,
    { home: join(dir, "home"), signal: stopping.signal },
    { onEnded: () => told.resolve() },
  );
  const following = watcher.follow();
  while (watcher.rows.filter(({ read }) => read).length < 30) await sleep(500);
  await sleep(2000);
  const share = (await cpuMsOf(() => sleep(IDLE_MS), "cpuUsage")) / IDLE_MS;
  yield {
    what: "an idle watch of 1,000 sessions",
    unit: "% of a core",
    product: share * 100,
    baseline: 2,
    against: "the limit",
    atMost: 1,
  };

  const delays: number[] = [];
  for (let turn = 0; turn < 10; turn += 1) {
    told = Promise.withResolvers();
    delays.push(await millisecondsOf(() => (addTurn(0), told.promise)));
  }
  stopping.abort();
  await following;
  yield {
    what: "a turn after 2,000 messages is told of",
    unit: "ms",
    product: median(delays),
    baseline: 1000,
    against: "the limit",
    atMost: 1,
  };
}

export default async function* watching(scratch: string): AsyncGenerator<Figure> {
  const short = await recordTurns(join(scratch, "short"), HISTORY / 10);
  const long = await recordTurns(join(scratch, "long"), HISTORY);
  const limit = { unit: "ms", baseline: 10, against: "the limit" };
  yield { what: "the recorder's CPU time for a turn, on 2,000 messages", product: long.ms, ...limit, atMost: 1 };
  yield { what: "for the first, which writes all 4 MB", product: long.firstMs, ...limit };
  const requestMs = await recordRequests(join(scratch, "requests"), HISTORY / 4);
  yield { what: "its CPU time for a request of 1 MB", product: requestMs, ...limit, atMost: 1 };
  yield {
    what: "what a turn adds to its file",
    unit: "bytes",
    product: long.bytes,
    baseline: short.bytes,
    against: "on 200 messages",
    atMost: 1.2,
  };
  yield* watchingStore(join(scratch, "store"));
}
