import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { placesIn } from "../../src/lifecycle/formats/spool/records.ts";
import { Spool, spoolFilesOf } from "../../src/lifecycle/formats/spool/spool.ts";
import { recorderStatusIn } from "../../src/lifecycle/formats/watch/recorder-status.ts";
import { sum } from "../../src/lifecycle/support/basics.ts";
import { CONFIG, loadRecorder } from "../support/gateway.ts";
import { test } from "../support/home.ts";

const info = { id: "e", name: "E" };
const passing = { info, assemble: ({ messages }) => ({ messages, estimatedTokens: 1 }) };
const say = (content: unknown) => ({ role: "user", content });

function attach(home: string, factory: (context: any) => any, caps = {}) {
  const registration = { factory, owner: "plugin:e" };
  const recorder = loadRecorder(home, new Map([["e", registration]]), caps);
  const { spool: dir } = placesIn(home);
  const files = () => readdirSync(dir).map((name) => join(dir, name));
  const calls = (sessionId = "s") => {
    using spool = Spool.of(spoolFilesOf(dir, sessionId));
    const read = spool.runs
      .flatMap((run) => run.calls)
      .map((call) => ({ ...call, input: call.input() as any, output: call.output() as any }));
    return Object.assign(read, { warnings: spool.warnings });
  };
  return {
    ...recorder,
    registration,
    dir,
    files,
    calls,
    make: () => registration.factory({}),
    bytes: () => sum(files(), (path) => statSync(path).size),
  };
}

describe("passing through", () => {
  test("the engine and the host get each other's very objects, and its private fields work", async ({ home }) => {
    const [context, params, result, failure, thrown] = [
      {},
      { sessionId: "s" },
      Promise.resolve({ ok: true, compacted: false }),
      new Error("No"),
      Symbol(),
    ];
    const seen: unknown[] = [];
    class Engine {
      #secret = 7;
      info = info;
      compact(...args) {
        seen.push(...args, this.#secret);
        return result;
      }
      maintain = () => Promise.reject(failure);
      ingest() {
        throw thrown;
      }
      own() {
        return this.#secret;
      }
    }
    const { registration, calls } = attach(home, (given) => (seen.push(given), Object.freeze(new Engine())));
    const engine = registration.factory(context);

    expect(engine.compact(params, "more")).toBe(result);
    expect(seen).toEqual([context, params, "more", 7]);
    expect([
      seen[0] === context,
      seen[1] === params,
      engine.info === info,
      engine.compact === engine.compact,
    ]).not.toContain(false);
    await expect(engine.maintain(params)).rejects.toBe(failure);
    expect(await Promise.try(() => engine.ingest(params)).catch((error) => error)).toBe(thrown);
    expect([engine.own(), engine instanceof Engine, Object.keys(engine)]).toEqual([7, true, ["info", "maintain"]]);
    expect([engine.commitTurn, "commitTurn" in engine, "dispose" in engine]).toEqual([undefined, false, false]);
    expect(calls().map(({ kind, error }) => [kind, error?.message])).toEqual([
      ["engine", undefined],
      ["compact", undefined],
      ["maintain", "No"],
      ["ingest", "Symbol()"],
    ]);
  });

  test("a factory may be asynchronous, throw, or give no engine", async ({ home }) => {
    const failure = new Error("No database");
    expect((await attach(home, async () => passing).make()).info).toBe(info);
    await expect(attach(home, () => Promise.reject(failure)).make()).rejects.toBe(failure);
    expect(
      attach(home, () => {
        throw failure;
      }).make,
    ).toThrow(failure);
    expect(attach(home, () => undefined).make()).toBeUndefined();
  });

  test("OpenClaw still knows whose the engine is, and that its compact only delegates", ({ home, onTestFinished }) => {
    const [state, delegates] = [
      Symbol.for("openclaw.pluginInstanceState"),
      Symbol.for("openclaw.runtimeCompactionDelegates"),
    ];
    const engine = { info, compact() {}, assemble() {} };
    const factory = () => engine;
    const values = new WeakMap<object, string>([
      [factory, "owner"],
      [engine, "owner"],
    ]);
    Object.assign(globalThis, { [state]: { values }, [delegates]: new WeakSet([engine.compact]) });
    onTestFinished(() => void (delete globalThis[state], delete globalThis[delegates]));

    const { registration, make } = attach(home, factory);
    const made = make();
    expect([values.get(registration.factory), values.get(made)]).toEqual(["owner", "owner"]);
    expect([made.compact, made.assemble].map((method) => globalThis[delegates].has(method))).toEqual([true, false]);
  });

  test("no hook answers, and an engine is wrapped once however often it looks", ({ home }) => {
    const { fire, hooks, make, calls } = attach(home, () => passing);
    expect(hooks.flatMap(([name]) => fire(name, {}, {})).filter((answer) => answer !== undefined)).toEqual([]);
    expect(hooks.map(([name]) => name)).not.toContain("llm_input");
    make().assemble({ sessionId: "s", messages: [] });
    expect(calls().map(({ kind }) => kind)).toEqual(["engine", "assemble"]);
  });
});

describe("its own faults", () => {
  test("a cyclic, huge or hostile value costs at most its record", ({ home }) => {
    const cyclic: any = say("Round");
    cyclic.self = cyclic;
    let wide: unknown = 1;
    for (let level = 0; level < 40; level += 1) wide = [wide, wide];
    const hostile = {
      role: "user",
      get content() {
        throw new Error("Hands off");
      },
    };
    const { make, calls } = attach(home, () => passing);
    for (const message of [
      cyclic,
      say("x".repeat(3_000_000)),
      { ...say("Wide"), wide },
      hostile,
      say([{ type: "image", data: "A".repeat(5000) }]),
      { ...say("Last"), count: 1n },
    ]) {
      const messages = [message];
      expect(make().assemble({ sessionId: "s", messages }).messages).toBe(messages);
    }
    const recorded = calls();
    expect(recorded.filter(({ kind }) => kind === "assemble").map(({ output }) => output.messages[0])).toEqual([
      { ...say("Round"), self: "[cycle]" },
      say("[3000000 bytes left out]"),
      say([{ type: "image", data: "[5000 bytes left out]" }]),
      { ...say("Last"), count: "1" },
    ]);
    expect(recorded.warnings.join()).toMatch(/lost 1 record: a value was too large.*Hands off/);
  });

  test("when nothing can be written the turn goes on, and later records are whole", ({ home }) => {
    const { make, calls, dir, files, fire } = attach(home, () => passing);
    const turn = (text: string) =>
      make().assemble({ sessionId: "s", messages: [say("Old"), say(text)] }).messages[1].content;
    turn("Before");
    rmSync(dir, { recursive: true });
    writeFileSync(dir, "in the way");
    expect(turn("Lost")).toBe("Lost");
    rmSync(dir);
    turn("After");
    appendFileSync(files()[0], '{"seq":99,"type":"mess');
    turn("After a torn write");

    expect(
      calls()
        .flatMap(({ output }) => output.messages ?? [])
        .map(({ content }) => content),
    ).toEqual(["Old", "After", "Old", "After a torn write"]);
    expect(calls().warnings.join()).toContain("lost 4 records");
    fire("gateway_stop");
    expect(recorderStatusIn(home)).toMatchObject({ mode: "stopped", lost: 4 });
  });

  test("an engine that OpenClaw makes and never calls is reported", ({ home }) => {
    const { make, fire } = attach(home, () => ({ ...passing, dispose() {} }));
    make().dispose();
    fire("gateway_start");
    expect(recorderStatusIn(home)?.bypass).toContain("e lacks commitTurn");
  });

  test("without the undocumented field, it says so and records hooks", ({ home }) => {
    const { fire, warnings } = loadRecorder(home);
    fire("llm_input", { prompt: "Hello", historyMessages: [say("Old")] }, { sessionId: "s" });
    using spool = Spool.of(spoolFilesOf(placesIn(home).spool, "s"));
    expect(spool.runs[0].calls[0].input()).toEqual({ name: "llm_input", event: { prompt: "Hello" } });
    expect([warnings.join(), recorderStatusIn(home)?.mode]).toEqual([expect.stringContaining("only hooks"), "hooks"]);
  });
});

describe("the spool", () => {
  test("holds neither the config nor a credential, and is private", ({ home }) => {
    const { token } = CONFIG.gateway.auth;
    const key = "sk-proj-abcdefghij0123456789abcdefghij";
    const { make, files, dir } = attach(home, () => ({
      ...passing,
      compact: (params) => ({ ok: true, compacted: false, reason: `Saw ${token}`, result: { details: params } }),
      maintain() {
        throw new Error(`Refused ${key}`);
      },
    }));
    const [engine, params] = [
      make(),
      { sessionId: "s", runtimeContext: { config: CONFIG, provider: "local" }, legacyParams: CONFIG },
    ];
    engine.assemble({ ...params, messages: [say(`Use ${token} or ${key}`)], prompt: token });
    engine.compact(params);
    expect(() => engine.maintain(params)).toThrow(key);

    const written = readFileSync(files()[0], "utf8");
    expect([token, key, "lastTouchedVersion"].filter((text) => written.includes(text))).toEqual([]);
    expect(written).toContain("Use [credential] or [credential]");
    expect([dir, files()[0]].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0]);
  });

  test("gives back every list as it was at the call, however it is edited in place", ({ home }) => {
    const edit = fc.tuple(fc.constantFrom("add", "add", "slide", "change", "clone"), fc.nat(40));
    fc.assert(
      fc.property(fc.array(edit, { minLength: 1, maxLength: 15 }), (edits) => {
        const { make, calls, dir } = attach(home, () => passing);
        let messages: any[] = [];
        const given = edits.map(([how, count], turn) => {
          if (how === "add")
            messages.push(
              ...Array.from({ length: count * 4 }, (_, at) => say([{ type: "text", text: `${turn} ${at % 50} é` }])),
            );
          if (how === "slide") messages = messages.slice(count);
          if (how === "clone") messages = structuredClone(messages);
          if (how === "change" && messages[count]) messages[count].content[0].text = `Changed ${turn}`;
          make().assemble({ sessionId: "s", messages });
          return structuredClone(messages);
        });
        expect(calls().flatMap(({ kind, input }) => (kind === "assemble" ? [input.messages] : []))).toEqual(given);
        rmSync(dir, { recursive: true });
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  test("grows with what is new, also under a window that slides behind a changing note", ({ home }) => {
    const assemble = ({ messages }) => ({ messages: [say(`Note ${messages.length}`), ...messages.slice(-900)] });
    const { make, bytes } = attach(home, () => ({ info, assemble }));
    const messages = Array.from({ length: 1000 }, (_, at) => say(`Message ${at}`));
    const turn = () =>
      make().assemble({ sessionId: "s", messages: (messages.push(say(`Message ${messages.length}`)), messages) });
    turn();
    const first = bytes();
    for (let count = 0; count < 50; count += 1) turn();
    expect((bytes() - first) / 50).toBeLessThan(1500);
  });

  test("keeps within its size and its age", ({ home }) => {
    const { make, bytes, calls, dir, files, fire } = attach(home, () => passing, { maxMegabytes: 0.1, maxDays: 1 });
    mkdirSync(dir, { recursive: true });
    writeFileSync(join(dir, "old.1.spool"), "Two days old");
    utimesSync(join(dir, "old.1.spool"), 0, new Date(Date.now() - 2 * 86_400_000));
    fire("gateway_start");
    expect(files()).toEqual([]);

    for (let turn = 0; turn < 100; turn += 1) {
      make().assemble({ sessionId: "s", messages: [say("First"), say(`${turn} ${"word ".repeat(1000)}`)] });
      expect(bytes()).toBeLessThan(0.1 * 2 ** 20);
    }
    expect(
      calls()
        .at(-1)!
        .output.messages.map(({ content }) => content.slice(0, 5)),
    ).toEqual(["First", "99 wo"]);
    expect(calls().warnings).toEqual([]);
  });
});
