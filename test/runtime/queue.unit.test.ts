import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { QUEUE_MODES } from "../../src/lifecycle/domain/settings/choices.ts";
import { SessionQueue } from "../../src/lifecycle/runtime/turn/queue.ts";

const QUIET_MS = 100;
const MOVES = [
  "send",
  "send",
  "send",
  "wait",
  "wait",
  "blink",
  "open",
  "accept",
  "accept",
  "refuse",
  "take",
  "take",
  "end",
  "command",
  ...QUEUE_MODES,
];

test("no interleaving loses, repeats or reorders a message", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let steeredInAll = 0;

  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...MOVES), { maxLength: 60, size: "max" }),
    async (moves) => {
      const [sent, received, settled]: [string[], string[], Promise<unknown>[]] = [[], [], []];
      const settings = { queueMode: "steer" as any, queueDebounceMs: QUIET_MS };
      // The runtime: it answers offers, takes accepted batches and ends the turn, each whenever the moves say so.
      let turn: any;
      const queue = new SessionQueue<{ text: string }, string[]>({
        settings: () => settings,
        onChange() {},
        runTurn: (messages, _signal, inlet) =>
          new Promise((resolve) => {
            const own = messages.map(({ text }) => text);
            received.push(...own);
            turn = { inlet, own, offers: [], accepted: [], end: () => resolve(own) };
          }),
      });

      async function play(move: string) {
        const text = `${move} ${sent.length}`;
        if (move === "send" || move === "command") sent.push(text);
        if (move === "send") settled.push(queue.send(text, { text }).then((own) => expect(own).toContain(text)));
        if (move === "command") settled.push(queue.run(text, async () => received.push(text)));
        if (QUEUE_MODES.includes(move as any)) settings.queueMode = move;
        const { inlet, offers, accepted, own, end } = turn ?? {};
        if (move === "open") inlet?.open((batch) => new Promise((answer) => offers.push({ batch, answer })));
        const offer = (move === "accept" || move === "refuse") && offers?.shift();
        if (offer && move === "accept") accepted.push(offer.batch);
        if (offer) offer.answer(move === "accept");
        const taken = move === "take" && accepted?.shift()?.map((message) => message.text);
        if (taken) {
          for (const list of [own, received]) list.push(...taken);
          steeredInAll += taken.length;
          inlet.confirm();
        }
        if (move === "end") turn = end?.();
        await vi.advanceTimersByTimeAsync({ wait: QUIET_MS, blink: QUIET_MS / 2 }[move] ?? 0);
      }

      for (const move of moves) await play(move);
      while (queue.labels.length > 0) await play("end");
      await Promise.all(settled);
      expect(received).toEqual(sent);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 1000 });
  expect(steeredInAll).toBeGreaterThan(50);
});
