import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, vi } from "vitest";
import { isRunning, writeFiles } from "../support/folders.ts";
import { engineWith, errorOf, told, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

/** Time limits count the ticks of an interval, so the tests decide when time passes. */
const holdClocks = () => vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
afterEach(() => void vi.useRealTimers());

const FAULTY = `import { writeFileSync } from "node:fs";
interface Params { prompt: string; messages: object[] }
export default (api: any): void => api.registerContextEngine("faulty", () => ({
  ingest: async () => ({ ingested: true }),
  async assemble({ prompt, messages }: Params) {
    if (prompt === "throw") throw new RangeError("the index is corrupt");
    if (prompt === "nonsense") return { messages: "none" };
    if (prompt === "cycle") { const cycle: any = { messages }; cycle.self = cycle; return cycle; }
    if (prompt === "exit") process.exit(3);
    if (prompt === "loop") for (writeFileSync(api.pluginConfig.looping, ""); ; );
    return { messages, systemPromptAddition: "Process " + process.pid };
  },
}));`;

test("each fault costs one step, is shown against the source, and the next turn has the engine back", async ({
  home,
  start,
  witness,
}) => {
  const looping = join(home, "looping");
  const engine = writeFiles(join(home, "faulty"), { "index.ts": FAULTY });
  const session = await start({ engine, plugins: { faulty: { config: { looping } } } });
  const healthyPid = async () => {
    await say(session, "healthy");
    expect(witness.last.texts("user").at(-1)).toContain("<conversation_context>");
    return Number(witness.last.all.match(/(?<=Process )\d+/g).at(-1));
  };
  const fault = async (prompt: string, meanwhile?: () => Promise<void>) => {
    const [result] = await Promise.all([say(session, prompt), meanwhile?.()]);
    expect(result.status).toBe("completed");
    expect(witness.last.texts("user").at(-1)).toBe(prompt);
    const { message, source } = (await errorOf(session, "assemble"))!;
    return { message, line: source?.lines[source.line - source.firstLine] };
  };

  expect(await fault("throw")).toEqual({ message: "the index is corrupt", line: expect.stringContaining('"throw"') });
  const first = await healthyPid();
  expect((await fault("nonsense")).message).toMatch(/invalid result: messages/);
  expect((await fault("cycle")).message).toMatch(/cannot be sent as JSON/);
  expect(await healthyPid()).toBe(first);

  expect(await fault("exit")).toEqual({
    message: "The plugin's process exited with status 3",
    line: expect.stringContaining("process.exit(3)"),
  });
  const second = await healthyPid();
  expect(second).not.toBe(first);

  holdClocks();
  const stuck = await fault("loop", async () => {
    await expect.poll(() => existsSync(looping)).toBe(true);
    vi.advanceTimersByTime(session.store.setup.stepTimeoutSeconds * 1000);
  });
  expect(stuck).toEqual({ message: expect.stringContaining("within 30 s"), line: expect.stringContaining('"loop"') });
  expect(isRunning(second)).toBe(false);
  expect(await healthyPid()).not.toBe(second);
});

test("no time limit runs while the debugger holds a step inside the plugin's call", async ({ home, start }) => {
  const engine = writePlugin(
    home,
    engineWith(`info: { ownsCompaction: true }, compact: async () => ({ ...(await delegate()), reason: "survived" }),`),
    { imports: `import { delegateCompactionToRuntime as delegate } from "openclaw/plugin-sdk/core";` },
  );
  const session = await start({ engine });
  const { stepper } = session.runner;
  stepper.breakpoints = new Set(["native-compaction"]);
  holdClocks();
  const compaction = say(session, "/compact");
  await expect.poll(() => stepper.pause?.kind).toBe("native-compaction");
  vi.advanceTimersByTime(session.store.setup.compactionTimeoutSeconds * 2000);
  stepper.resume("continue");
  expect(await compaction).toMatchObject({ ok: true, reason: "survived" });
});

test("Stop aborts a plugin's signal, and a plugin that never goes quiet is given up on", async ({ home, start }) => {
  const engine = writePlugin(
    home,
    engineWith(`info: { ownsCompaction: true }, compact: ({ abortSignal }) => new Promise((resolve) => {
      const again = () => setTimeout(again, 20);
      again();
      abortSignal.addEventListener("abort", () => resolve({ ok: false, compacted: false, reason: "aborted" }));
      tell("waiting", true);
    }),`),
  );
  const session = await start({ engine, quietTimeoutSeconds: 0.5 });
  const compaction = say(session, "/compact");
  await expect.poll(() => told(session, "waiting")).toEqual([true]);
  session.stop();
  expect(await compaction).toMatchObject({ ok: false, reason: "aborted" });
  expect(await session.runner.quiet()).toBe(false);
});
