import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { watch, watchOnce } from "../../src/lifecycle/app/commands/watch.ts";
import { TraceFeed } from "../../src/lifecycle/workflows/watch/trace-feed.ts";
import { startCollector } from "../support/collector.ts";
import { idOf, startGateway } from "../support/gateway.ts";
import { test } from "../support/home.ts";

const MAIN = "agent:main:main";

test("a watch sends each new turn with its findings, and --once all that is there", async ({ home }) => {
  using collector = await startCollector();
  using gateway = startGateway(home);
  const fail = () => gateway.turn(MAIN, "Where is Oslo?", { fails: "400 Bad image" });
  await fail().then(fail);
  const [stop, lines] = [new AbortController(), [] as string[]];
  const context = { home: join(home, "ours"), otlp: collector.url };
  const watching = watch(home, { ...context, signal: stop.signal }, ({ type }) => lines.push(type));
  await expect.poll(() => lines).toEqual(["watching"]);
  await fail();
  await expect.poll(collector.received).toContain("dead-session");
  stop.abort();
  await watching;
  expect(collector.requests.filter(({ body }) => body.includes("invoke_agent"))).toHaveLength(1);
  expect(collector.received()).toContain(idOf(MAIN));
  expect(collector.received()).not.toContain("Oslo");

  await watchOnce(home, { ...context, content: true, signal: new AbortController().signal });
  expect(collector.received().match(/Where is Oslo\?/g)).toHaveLength(3);
});

test("traces wait in order for a collector that is down, which is said once", async () => {
  const [taken, problems] = [[] as unknown[], [] as string[]];
  let refusals = 3;
  const send = async (traces) => (refusals-- > 0 ? Promise.reject(new Error("Down.")) : taken.push(...traces));
  await using feed = new TraceFeed({ send } as any, (reason) => problems.push(reason), 1);
  for (const trace of ["first", "second"]) feed.add(trace as any);
  await expect.poll(() => taken).toEqual(["first", "second"]);
  expect(problems).toEqual([expect.stringMatching(/^Down\. /)]);
});

test("a file keeps the traces of earlier watches, has each turn once, and survives half a line", async ({ home }) => {
  using gateway = startGateway(home);
  const context = { home: join(home, "ours"), otlp: join(home, "traces.jsonl"), content: true };
  const once = () => watchOnce(home, { ...context, signal: new AbortController().signal });
  await gateway.turn(MAIN, "First");
  expect((await once()).tracesTo).toBe(context.otlp);
  const first = readFileSync(context.otlp, "utf8");
  await watch(home, { ...context, signal: AbortSignal.abort() }, () => {});
  expect(readFileSync(context.otlp, "utf8")).toBe(first);

  appendFileSync(context.otlp, '{"resourceSp');
  await gateway.turn(MAIN, "Second");
  await once();
  const [, , added] = readFileSync(context.otlp, "utf8").split("\n");
  expect(JSON.stringify(JSON.parse(added)).match(/First|Second/g)).toEqual(["Second"]);
});
