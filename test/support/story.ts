import { at, event, item } from "./histories.ts";

// One account of a conversation, which can be written as OpenClaw's session or as Codex's rollout.

export interface Exchange {
  say: string;
  /** The size of each image in the prompt. */
  images?: number[];
  work?: (Tool | Compaction)[];
  reply?: string;
  fails?: string;
  /** The provider's count of each request: all of its input, and how much of that was cached. */
  usage?: [input: number, cached?: number];
  model?: string;
  /** Seconds of silence before it. */
  pause?: number;
  sentAt?: number;
}
interface Tool {
  run: string;
  gives: string;
  usage?: Exchange["usage"];
}
/** A session keeps the last `keeps` entries, and a rollout the prompts. Null is an encrypted summary. */
interface Compaction {
  summary: string | null;
  keeps?: number;
  /** What a session's entry says of itself. */
  claims?: { tokensBefore?: number; tokensAfter?: number };
}
type Part = Exchange | Compaction | { reset: string; keeps?: number } | { line: object };
export type Story = (Part | Story)[];

export const times = <T>(count: number, make: (number: number) => T): T[] =>
  Array.from({ length: count }, (_unused, index) => make(index + 1));

const partsOf = (story: Story): Part[] => story.flatMap((part) => (Array.isArray(part) ? partsOf(part) : [part]));

export function sessionOf(story: Story) {
  const lines: any[] = [{ type: "session", version: 3, id: "story", timestamp: at(0) }];
  let now = 0;
  const add = (entry: object) => {
    const parentId = lines.length > 1 ? lines.at(-1).id : null;
    lines.push({ id: `e${lines.length}`, parentId, timestamp: at((now += 1)), ...entry });
  };
  const message = (role: string, content: unknown, rest?: object) =>
    add({ type: "message", message: { role, content, ...rest } });
  const cut = (entry: object, keeps = 0) =>
    add({ ...entry, firstKeptEntryId: keeps ? lines.at(-keeps).id : undefined });

  for (const part of partsOf(story)) {
    if ("line" in part) add(part.line);
    else if ("reset" in part) cut({ type: "reset", reason: part.reset }, part.keeps);
    else if ("summary" in part) cut({ type: "compaction", summary: part.summary, ...part.claims }, part.keeps);
    else {
      const { say, images = [], work = [], reply = "Done.", fails, model = "m1", pause = 0, sentAt } = part;
      const counts = ([input, cacheRead = 0] = part.usage ?? [0]) => ({
        model,
        usage: { input: input - cacheRead, cacheRead, output: input && 5 },
      });
      now += pause;
      const pictures = images.map((size) => ({ type: "image", mimeType: "image/png", data: "A".repeat(size) }));
      message("user", [{ type: "text", text: say }, ...pictures], { timestamp: sentAt });
      for (const step of work) {
        const id = `call_${lines.length}`;
        if ("summary" in step) cut({ type: "compaction", summary: step.summary, ...step.claims }, step.keeps);
        else {
          message(
            "assistant",
            [{ type: "toolCall", id, name: "exec", arguments: { cmd: step.run } }],
            counts(step.usage),
          );
          message("toolResult", [{ type: "text", text: step.gives }], { toolCallId: id, toolName: "exec" });
        }
      }
      if (fails) message("assistant", [], { model, stopReason: "error", errorMessage: fails });
      else message("assistant", [{ type: "text", text: reply }], counts());
    }
  }
  return lines;
}

export function rolloutOf(story: Story, threadId = "thread-1", now = 0) {
  const lines: object[] = [];
  const prompts: object[] = [];
  const add = (line: object) => lines.push({ timestamp: at((now += 1)), ...line });
  const said = (payload: object) => add({ type: "response_item", payload });
  const count = ([input_tokens, cached_input_tokens] = [0] as NonNullable<Exchange["usage"]>) =>
    add(event("token_count", { info: { last_token_usage: { input_tokens, cached_input_tokens } } }));
  const compact = ({ summary, keeps = prompts.length }: Compaction) => {
    const last = summary === null ? { type: "compaction", encrypted_content: "sealed" } : item("user", summary);
    prompts.splice(0, prompts.length - keeps);
    add({ type: "compacted", payload: { message: summary ?? "", replacement_history: [...prompts, last] } });
  };

  add({ type: "session_meta", payload: { id: threadId } });
  for (const part of partsOf(story)) {
    if ("line" in part) add(part.line);
    else if ("summary" in part) compact(part);
    else if ("say" in part) {
      const { say, images = [], work = [], reply = "Done.", fails, usage, model = "m1", pause = 0 } = part;
      now += pause;
      add(event("task_started", { model_context_window: 200_000 }));
      add({ type: "turn_context", payload: { model } });
      const prompt: any = item("user", say, `msg_${lines.length}`);
      prompt.content.push(...images.map((size) => ({ type: "input_image", image_url: "A".repeat(size) })));
      prompts.push(prompt);
      said(prompt);
      for (const step of work) {
        const call_id = `call_${lines.length}`;
        if ("summary" in step) compact(step);
        else {
          said({ type: "function_call", call_id, name: "exec", arguments: JSON.stringify({ cmd: step.run }) });
          const output = `Chunk ID: ${call_id}\nWall time: 0.${lines.length} seconds\nOutput:\n${step.gives}`;
          said({ type: "function_call_output", call_id, output });
          count(step.usage ?? usage);
        }
      }
      if (!fails) said(item("assistant", reply));
      if (!fails) count(usage);
      add(event("task_complete", fails ? { error: { message: fails } } : {}));
    }
  }
  return lines;
}
