import { conversationOf } from "../src/lifecycle/analysis/conversation/conversation.ts";
import type { SpanEvent } from "../src/lifecycle/domain/spans.ts";
import { StoredRecording } from "../src/lifecycle/recording/stored.ts";
import { markImmutable } from "../src/lifecycle/support/snapshot.ts";

// Thousands of turns would take Codex most of an hour, so a recording's last real turn is repeated instead.

/** What a prompt and the offline model's reply add to the provider's count. */
const TOKENS_PER_TURN = 18;
const EXCHANGE_LENGTH = 2;

export const prompt = (turn: number): string => `Note ${turn}: the build takes a while, so keep the cache.`;

const later = (json: string, turns: number): string =>
  json
    .replaceAll(/(?<=Note )\d+/g, (turn) => String(Number(turn) + turns))
    .replaceAll(/(?<="(?:cacheRead|total|totalTokens)":)[1-9]\d*/g, (count) => String(+count + turns * TOKENS_PER_TURN))
    .replaceAll(/(?<="timestamp":)\d+/g, "0");

/** The payload of one turn after another, in which the history or the request has grown by an exchange. */
function* repeated(payload: unknown): Generator<unknown, never> {
  let list: unknown[] = [];
  const frame = JSON.stringify(payload, (key, value: unknown) => {
    if (!["messages", "input"].includes(key) || !Array.isArray(value) || value.length <= EXCHANGE_LENGTH) return value;
    list = value.map(markImmutable);
    return "LIST";
  }) as string | undefined;
  const exchange = JSON.stringify(list.slice(-EXCHANGE_LENGTH));
  for (let turns = 1; ; turns += 1) {
    list.push(...(JSON.parse(later(exchange, turns)) as unknown[]).map(markImmutable));
    yield frame && JSON.parse(later(frame, turns), (_key, value: unknown) => (value === "LIST" ? list : value));
  }
}

/** Each new turn has all the steps of the last real one, and is stored as that was. */
export function repeatLastTurn(file: string, untilTurn: number): void {
  const recording = new StoredRecording(file);
  const { spanId, turn: lastTurn } = recording.resume();
  const model = conversationOf(recording).turn(lastTurn);
  if (!model) throw new Error("The recording has no turn to repeat");
  const steps = model.steps().map((step) => ({ step, inputs: repeated(step.input), outputs: repeated(step.output) }));

  for (let turn = lastTurn + 1; turn <= untilTurn; turn += 1) {
    const [ids, ms] = [(turn - lastTurn) * (spanId - model.id + 1), (turn - lastTurn) * 1000];
    const events = steps.flatMap(({ step, inputs, outputs }): SpanEvent[] => {
      const { kind, background } = step;
      const [id, parentId, rootId] = [step.id + ids, step.parentId && step.parentId + ids, model.id + ids];
      const span = { id, parentId, rootId, turn, kind, background, startedAt: step.startedAt + ms };
      return [
        { type: "start", span, input: inputs.next().value ?? {} },
        { type: "end", id, endedAt: Number(step.endedAt) + ms, output: outputs.next().value },
      ];
    });
    recording.append(events);
  }
  recording.close();
}
