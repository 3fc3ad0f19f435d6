import { fullTextOf, type AgentMessage } from "../../domain/engine/messages.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import { candidatesIn } from "../../support/lazy-list.ts";
import { compactionsOf } from "../compactions/compactions.ts";
import type { Conversation } from "../conversation/conversation.ts";

export interface Said {
  turn?: number;
  role: string;
  text: string;
  place: ViewLink;
}

/**
 * Everything that was said in a session, once each: messages, imported history, summaries and commands. What cannot
 * hold `wanted` may be left out.
 */
export function* saidIn(conversation: Conversation, wanted: string): Generator<Said> {
  const summaries = Map.groupBy(compactionsOf(conversation), ({ rootId }) => rootId);
  for (const entry of conversation.entries) {
    const { id, root } = entry;
    const { kind } = root;
    function* rows(messages: AgentMessage[], firstIndex: number): Generator<Said> {
      for (const [index, message] of candidatesIn(messages, wanted)) {
        const row = { list: "transcript", id, index: firstIndex + index } as const;
        const place = { rootId: id, view: "transcript", row } as const;
        yield { turn: root.turn ?? undefined, role: message.role, text: fullTextOf(message), place };
      }
    }

    if (kind === "import") yield* rows(entry.history, 0);
    if (kind === "turn") {
      const messages = entry.said;
      yield* rows(messages, -messages.length);
    }
    if (root.kind === "command") {
      const text = `${root.input.text}\n${root.output?.text ?? ""}`;
      yield { role: "command", text, place: { rootId: id, view: "step" } };
    }
    for (const { turn, audits } of summaries.get(id) ?? []) {
      for (const { spanId, summary } of audits)
        if (summary) yield { turn, role: "summary", text: summary, place: { rootId: id, spanId, view: "compaction" } };
    }
  }
}
