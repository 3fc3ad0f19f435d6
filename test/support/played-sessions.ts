import { join } from "node:path";
import { toolExchange } from "../../src/lifecycle/domain/engine/messages.ts";
import { writeFiles } from "./folders.ts";

let calls = 0;

/** A turn's messages. Each of `steps` is a shell command with its output. */
export const turn = (prompt: string, ...steps: [command: string, output?: string][]) => [
  { role: "user", content: prompt },
  ...steps.flatMap(([command, text = "done"]) =>
    toolExchange(
      { id: `call_${(calls += 1)}`, name: "bash", arguments: { command } },
      { content: [{ type: "text", text }], isError: false },
    ),
  ),
  { role: "assistant", content: [{ type: "text", text: "Done." }], stopReason: "stop" },
];

/** About this many tokens that name nothing, and that no offline summary prefers. */
export const filler = (tokens: number) => "and so it goes on ".repeat(tokens / 5);

/** Anything that has no `role` is an entry of its own. */
export function writeSession(home: string, turns: object[][], name = "session.jsonl") {
  const entries = turns.flat().map((each, index) => ({
    id: `e${index}`,
    parentId: index === 0 ? null : `e${index - 1}`,
    timestamp: new Date(index * 1000).toISOString(),
    ...("role" in each ? { type: "message", message: { timestamp: index * 1000, ...each } } : each),
  }));
  const lines = [{ type: "session", version: 3, id: name }, ...entries].map((line) => `${JSON.stringify(line)}\n`);
  return join(writeFiles(home, { [name]: lines.join("") }), name);
}
