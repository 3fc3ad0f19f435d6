import type { Outline } from "../../../domain/engine/messages.ts";
import type { Span } from "../../../domain/spans.ts";
import type { ViewLink } from "../../../domain/views/link.ts";
import { plural } from "../../../support/basics.ts";
import { halfPairsIn, isEmptyUtterance, outlinesOf } from "../../context/messages.ts";
import { perEndedSpan } from "../../conversation/derived.ts";
import { historyOf, mirroredOf } from "../../conversation/entry.ts";
import type { SessionRule } from "../evidence.ts";
import type { Hit } from "../finding.ts";

// Healthy sessions hold unanswered tool calls and empty replies, mostly from turns that were stopped. They are worth
// knowing about, and no engine's fault.

function flawsIn(messages: Outline[], holder: string, at: (index: number) => ViewLink): Hit[] {
  const common = { severity: "info", blame: "input" } as const;
  const hits: Hit[] = [];
  const halves = halfPairsIn(messages);
  if (halves[0]) {
    const calls = halves.filter(({ has }) => has === "call").length;
    const counts = [
      calls > 0 && `${plural(calls, "tool call")} without a result`,
      halves.length > calls && `${plural(halves.length - calls, "tool result")} without a call`,
    ];
    hits.push({
      ...common,
      rule: "broken-tool-pair",
      message: `${holder} already has ${counts.filter(Boolean).join(" and ")}.`,
      fix: "A stopped turn leaves these behind. An engine may keep, drop or answer them.",
      place: at(halves[0].index),
    });
  }
  const empties = messages.filter(isEmptyUtterance).length;
  if (empties > 0) {
    hits.push({
      ...common,
      rule: "invalid-shape",
      message: `${holder} already has ${plural(empties, "empty message")}.`,
      fix: "A failed or stopped turn leaves these behind. An engine may keep or drop them.",
      place: at(messages.findIndex(isEmptyUtterance)),
    });
  }
  return hits;
}

const atRow = (id: number, index: number): ViewLink => ({
  rootId: id,
  view: "transcript",
  row: { list: "transcript", id, index },
});

const ofImportedHistory = perEndedSpan((recording, root: Span<"turn">): Hit[] =>
  flawsIn(outlinesOf(historyOf(recording, root.id)), "The imported history", (index) => atRow(root.id, index)),
);

const importedHistory: SessionRule = ({ recording, turns }) =>
  recording.spans({ kinds: ["import"] }).flatMap(({ id }) => {
    const first = turns.find((root) => root.id > id);
    return first && recording.last("engine", first.id) ? ofImportedHistory(recording, first) : [];
  });

/** Only the turn's own messages are read, since reading each turn's history would be quadratic. */
const flawsOfTurn = ({ id }: Span, messages: Outline[]): Hit[] =>
  flawsIn(messages, "The turn", (index) => atRow(id, index - messages.length));

const ofExportedTurn = perEndedSpan((recording, root: Span<"turn">): Hit[] =>
  root.endedAt === null || recording.last("engine", root.id)
    ? []
    : flawsOfTurn(root, outlinesOf(mirroredOf(recording, root.id))),
);

const turnsOfFile: SessionRule = ({ recording, turns }) =>
  turns.flatMap((root) =>
    recording.index ? flawsOfTurn(root, recording.index.outlines(root.id)) : ofExportedTurn(recording, root),
  );

export const INPUT_RULES = [importedHistory, turnsOfFile];
