import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { Fields } from "../index/line-file.ts";
import type { Call, Run } from "./spool.ts";

const messagesIn = (call: Call | undefined): AgentMessage[] => {
  const { messages } = call?.input() ?? {};
  return Array.isArray(messages) ? (messages as AgentMessage[]) : [];
};

const entryAt = (time: number, fields: Fields): Fields => ({ ...fields, timestamp: new Date(time).toJSON() });

/** What a turn added, as its engine was handed it. Of a turn that failed, that is only the prompt. */
function saidIn({ calls }: Run, assemble: Call): AgentMessage[] {
  const handover = calls
    .slice(calls.indexOf(assemble))
    .find(({ kind }) => kind === "commitTurn" || kind === "afterTurn" || kind === "ingestBatch");
  const skipped = handover?.kind === "afterTurn" ? Number(handover.input().prePromptMessageCount) : 0;
  const said = messagesIn(handover).slice(skipped || 0);
  const { prompt } = assemble.input();
  return said[0]?.role === "user"
    ? said
    : [{ role: "user", content: typeof prompt === "string" ? prompt : "" }, ...said];
}

/** The session's entries as far as a spool shows them, for one that is opened away from its store. */
export function* entriesOfRuns(runs: Run[]): Generator<Fields> {
  let hasBegun = false;
  for (const run of runs) {
    const [first] = run.calls;
    const assemble = run.calls.find(({ kind }) => kind === "assemble");
    const hook = first?.kind === "hook" ? first.input() : {};
    if (hook.name === "before_reset")
      yield entryAt(run.startedAt, { type: "reset", reason: (Object(hook.event) as Fields).reason });
    if (!assemble) continue;
    for (const message of hasBegun ? [] : messagesIn(assemble))
      yield entryAt(Math.min(Number(message.timestamp) || 0, run.startedAt - 1), { type: "message", message });
    hasBegun = true;
    for (const [index, message] of saidIn(run, assemble).entries())
      yield entryAt(index === 0 ? run.startedAt : run.endedAt, { type: "message", message });
  }
}
