import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../src/lifecycle/support/installation.ts";
import { turnscope } from "./command.ts";
import { median, millisecondsOf, type Figure } from "./frame.ts";
import { MESSAGES_IN_200_MB, parseEachLine, writeLongSession, writeSession } from "./sessions.ts";
import { buildEmptyApp, probe, type Probed } from "./window/electron.ts";

const STORED_SESSIONS = 100;
const RUNS = 21;
const WATCHED_RUNS = 3;
const MESSAGES_IN_5000_TURNS = 50_000;
const USABLE = `await shown("body:has(.session):has(article) textarea");`;
const SETTLED = `${USABLE} await shown(".plot .band"); await pause(2000);`;

const opening = (path: string): string => `
  const start = performance.now();
  void call("openFile", { path: ${JSON.stringify(path)} });
  await shown("body:has(.file-bar) article");
  [...document.querySelectorAll("[role=tab]")].find((tab) => tab.textContent === "Transcript").click();
  await shown(".transcript-pane .row");
  const ms = performance.now() - start;
  while ((await call("state")).file.progress !== undefined) await pause(100);
  await shown(".plot .band");
  await pause(3000);`;

/** In by the wheel until turns stand apart, along, out again, and in by a brush. The pauses let finer columns arrive. */
const ON_THE_MAP = `
  const plot = document.querySelector(".plot");
  const { left, top, width, height } = plot.getBoundingClientRect();
  const send = async (Kind, type, share, more) => {
    const at = { clientX: left + width * share, clientY: top + height * 0.8, pointerId: 1 };
    plot.dispatchEvent(new Kind(type, { ...at, bubbles: true, ...more }));
    await frame();
  };
  const sweep = async () => { for (let step = 0; step < 30; step += 1) await send(PointerEvent, "pointermove", step / 50 + 0.3); };
  for (let step = 1; step <= 48; step += 1) {
    await send(WheelEvent, "wheel", 0.45, { deltaY: -50 });
    if (step % 8 === 0) await pause(600), await sweep();
  }
  await shown(".ruled");
  for (let step = 0; step < 30; step += 1) await send(WheelEvent, "wheel", 0.5, { deltaX: 20 });
  for (let step = 0; step < 30; step += 1) await send(WheelEvent, "wheel", 0.5, { deltaY: 100 });
  await until(() => !document.querySelector(".pan"));
  await send(PointerEvent, "pointerdown", 0.3);
  await sweep();
  await send(PointerEvent, "pointerup", 0.9);
  await shown(".pan");
  await pause(1000);`;

/** Copies of the demo, of which one was the last on show. */
async function storeSessions(home: string): Promise<void> {
  await turnscope(home, "run");
  const dirOf = (id: string): string => join(home, "sessions", id);
  const [demo = ""] = readdirSync(dirOf(""));
  const state = JSON.parse(readFileSync(join(dirOf(demo), "session.json"), "utf8")) as object;
  for (let copy = 1; copy < STORED_SESSIONS; copy += 1) {
    const id = `copy-${copy}`;
    cpSync(dirOf(demo), dirOf(id), { recursive: true });
    writeFileSync(join(dirOf(id), "session.json"), JSON.stringify({ ...state, id }));
  }
  writeFileSync(
    join(home, "settings.json"),
    JSON.stringify({ version: 1, trustedPlugins: [], setup: {}, lastSessionId: demo }),
  );
}

/** The median of each side, which take turns after one warm-up. */
async function medians(
  product: () => Promise<number>,
  baseline: () => Promise<number>,
  runs: number,
): Promise<Pick<Figure, "product" | "baseline">> {
  const pairs: [number, number][] = [];
  for (let run = 0; run <= runs; run += 1) pairs.push([await product(), await baseline()]);
  return {
    product: median(pairs.slice(1).map(([each]) => each)),
    baseline: median(pairs.slice(1).map(([, each]) => each)),
  };
}

async function* longestTasks(what: string, run: () => Promise<Probed>): AsyncGenerator<Figure> {
  const runs: Probed["longestTasks"][] = [];
  while (runs.length < WATCHED_RUNS) runs.push((await run()).longestTasks);
  const worst = (where: "inPage" | "inMain"): number => Math.max(...runs.map((each) => each?.[where] ?? NaN));
  const limit = { unit: "ms", baseline: 50, against: "the limit", atMost: 1 };
  yield { what: `${what}: longest task in the page`, product: worst("inPage"), ...limit };
  yield { what: `${what}: longest task in the main process`, product: worst("inMain"), ...limit };
}

export default async function* window(scratch: string): AsyncGenerator<Figure> {
  const emptyApp = await buildEmptyApp(join(scratch, "empty"));
  const empty = (script = ""): Promise<Probed> => probe(emptyApp, `await shown("main"); ${script}`);
  const ours = (script: string, watched = ""): Promise<Probed> =>
    probe(ROOT, script, { TURNSCOPE_HOME: scratch, WATCHED: watched });
  await storeSessions(scratch);

  const launches = await medians(
    async () => (await ours(USABLE)).ms,
    async () => (await empty()).ms,
    RUNS,
  );
  yield {
    what: `launch with ${STORED_SESSIONS} sessions`,
    unit: "ms",
    ...launches,
    against: "an empty window",
    atMost: 1.3,
  };

  const path = await writeLongSession(join(scratch, "200.jsonl"), MESSAGES_IN_200_MB);
  const firstMessages = async (): Promise<number> => (await ours(`${SETTLED} ${opening(path)} return ms;`)).value;
  const firsts = await medians(firstMessages, () => millisecondsOf(() => parseEachLine(path)), 3);
  yield { what: "200 MB, first messages on screen", unit: "ms", ...firsts, against: "parsing each line", atMost: 0.5 };

  const baseline = (await empty("await pause(3000);")).megabytes;
  const { megabytes: product } = await ours(`${SETTLED} ${opening(path)}`);
  yield {
    what: "200 MB, memory with it open",
    unit: "MB",
    product,
    baseline,
    against: "an empty window",
    atMost: 1 + 250 / baseline,
  };

  await writeLongSession(path, MESSAGES_IN_200_MB, { compactsEvery: Infinity });
  const scrolling = `
    const list = document.querySelector(".virtual-rows");
    for (let page = 0; page < 30; page += 1) {
      for (let step = 0; step < 3; step += 1) list.scrollBy(0, -1000), await frame();
      await until(() => list.querySelector(":scope > [data-index] .row"));
    }`;
  yield* longestTasks("scrolling 100,000 messages", () => ours(`${SETTLED} ${opening(path)}`, scrolling));

  await writeLongSession(path, MESSAGES_IN_5000_TURNS);
  yield* longestTasks("zooming, brushing and pointing on the map of 5,000 turns", () =>
    ours(`${SETTLED} ${opening(path)}`, ON_THE_MAP),
  );

  const message = { role: "user", content: "A line of a very long message.\n".repeat(440_000) };
  await writeSession(path, [
    { type: "message", id: "long", message },
    { type: "message", id: "reply", message: { role: "assistant", content: "Noted." } },
  ]);
  const expanding = `document.querySelector(".row > summary").click(); await shown(".row-detail pre"); await pause(1000);`;
  yield* longestTasks("opening a 13 MB message", () => ours(`${SETTLED} ${opening(path)}`, expanding));

  const say = (text: string): string =>
    `await call("submit", { sessionId: (await call("state")).current.id, text: "${text}" }); await pause(300);`;
  const planning = say(`The plan is ${"long and detailed, ".repeat(200)}and ends here.`);
  const streaming = say("What is the plan?").repeat(5);
  yield* longestTasks("streaming replies", () => ours(`${SETTLED} ${planning} await pause(700);`, streaming));
}
