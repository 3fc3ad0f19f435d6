import { fullTextOf, type AgentMessage } from "../../domain/engine/messages.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import { excerpt, searchPattern } from "../../domain/views/presence.ts";
import { candidatesIn } from "../../support/lazy-list.ts";
import { compactionsOf } from "../compactions/compactions.ts";
import { historyOf, mirroredOf } from "../conversation/entry.ts";

const PREVIEW_CHARS = 160;

export interface Match {
  turn?: number;
  role: string;
  preview: string;
  place: ViewLink;
}

type Said = Omit<Match, "preview"> & { text: string };

/** Everything that was said in a session, once each: messages, imported history, summaries and commands. */
function* saidIn(recording: Recording, wanted: string): Generator<Said> {
  const summaries = Map.groupBy(compactionsOf(recording), ({ rootId }) => rootId);
  let imported = false;
  for (const root of recording.spans({ kinds: ["turn", "compaction", "command", "import"], parentId: null })) {
    const { id, kind } = root;
    function* rows(messages: AgentMessage[], firstIndex: number): Generator<Said> {
      for (const [index, message] of candidatesIn(messages, wanted)) {
        const row = { list: "transcript", id, index: firstIndex + index } as const;
        const place = { rootId: id, view: "transcript", row } as const;
        yield { turn: root.turn ?? undefined, role: message.role, text: fullTextOf(message), place };
      }
    }

    if (kind === "import") imported = true;
    if (kind === "turn" && (recording.index?.mayHold(id, wanted) ?? true)) {
      if (imported) yield* rows(historyOf(recording, id), 0);
      imported = false;
      const messages = mirroredOf(recording, id);
      yield* rows(messages, -messages.length);
    }
    if (kind === "command") {
      const command = root as Span<"command">;
      const text = `${recording.input(command).text}\n${recording.output(command)?.text ?? ""}`;
      yield { role: "command", text, place: { rootId: id, view: "step" } };
    }
    for (const { turn, audits } of summaries.get(id) ?? []) {
      for (const { spanId, summary } of audits)
        if (summary) yield { turn, role: "summary", text: summary, place: { rootId: id, spanId, view: "compaction" } };
    }
  }
}

/** The first `limit` places in a session that hold a text. */
export function search(recording: Recording, { text: wanted, limit }: { text: string; limit: number }): Match[] {
  const pattern = searchPattern(wanted);
  if (!pattern) return [];
  return saidIn(recording, wanted.trim())
    .filter(({ text }) => pattern.test(text))
    .take(limit)
    .map(({ text, ...match }) => ({ ...match, preview: excerpt(text, pattern, PREVIEW_CHARS) }))
    .toArray();
}
