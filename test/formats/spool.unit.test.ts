import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { inspect } from "../../src/lifecycle/app/commands/inspect.ts";
import { placesIn, sealedLine } from "../../src/lifecycle/formats/spool/records.ts";
import { InputError } from "../../src/lifecycle/support/errors.ts";
import { startGateway, summarizer } from "../support/gateway.ts";
import { write } from "../support/histories.ts";
import { test } from "../support/home.ts";

/** Of a session in which nothing is wrong. */
async function soundSpool(home: string) {
  using gateway = startGateway(join(home, "state"), summarizer());
  for (let turn = 1; turn <= 12; turn += 1) {
    await gateway.turn("agent:main:main", `Question ${turn}, 日本語で。`);
    if (turn === 10) await gateway.compact("agent:main:main");
  }
  const { spool } = placesIn(join(home, "state"));
  return readFileSync(join(spool, readdirSync(spool)[0]));
}

const read = (home: string, content: Buffer | string) => inspect(write(home, "copy", content), {}, { home });

function damagesOf(whole: Buffer) {
  const lines = whole.toString().split(/(?<=\n)/);
  const [byte, line] = [fc.nat(whole.length - 3), fc.nat(lines.length - 2)].map((each) => fc.noBias(each));
  const joined = (changed: string[]) => Buffer.from(changed.join(""));
  return fc.oneof(
    // A cut that takes only the line feed leaves a shorter spool, as a cut between two lines does.
    byte.filter((at) => whole[at] !== 10 && whole[at - 1] !== 10).map((at) => whole.subarray(0, at)),
    byte.map((at) => whole.subarray(at + 1)),
    fc
      .tuple(byte, fc.integer({ min: 1, max: 255 }))
      .map(([at, bits]) => Buffer.from(whole).fill(whole[at] ^ bits, at, at + 1)),
    fc
      .tuple(byte, fc.integer({ min: 1, max: 600 }))
      .map(([at, length]) => Buffer.from(whole).fill(0, at, Math.min(whole.length, at + length))),
    line.map((at) => joined(lines.toSpliced(at, 1))),
    line.map((at) => joined(lines.toSpliced(at, 0, lines[at]))),
    line.map((at) => joined(lines.toSpliced(at, 2, lines[at + 1], lines[at]))),
  );
}

test("a cut or damaged spool gives a warning or a clear refusal, and blames nobody", async ({ home }) => {
  const whole = await soundSpool(home);
  expect((await read(home, whole)).report).toMatchObject({ warnings: [], findings: [] });
  await fc.assert(
    fc.asyncProperty(damagesOf(whole), async (damaged) => {
      const outcome = await read(home, damaged).catch((error) => error);
      if (outcome instanceof Error) return void expect(outcome).toBeInstanceOf(InputError);
      const { warnings, findings, rules } = outcome.report;
      expect(warnings).not.toEqual([]);
      expect([findings, rules.filter(({ status }) => status === "failed")]).toEqual([[], []]);
    }),
    { seed: Number(process.env.SPOOL_SEED ?? 19), numRuns: Number(process.env.SPOOL_RUNS ?? 60) },
  );
});

test("a spool of a newer recorder, and lists that would fill the memory, are refused", async ({ home }) => {
  const spoolOf = (records: object[]) => records.map((record, seq) => sealedLine(seq, JSON.stringify(record))).join("");
  const header = { type: "turnscope-spool", version: 1, sessionId: "s" };
  await expect(read(home, spoolOf([{ ...header, version: 2 }]))).rejects.toThrow("a newer Turnscope's recorder");

  const doubling = Array.from({ length: 40 }, (_, at) => ({ type: "list", items: [at + 1, at + 1] }));
  const call = { type: "start", span: "1", run: "1", kind: "assemble", at: 1, input: { messages: [41] } };
  const bomb = spoolOf([header, { type: "message", message: { role: "user" } }, ...doubling, call]);
  await expect(read(home, bomb)).rejects.toThrow("too many messages");
});
