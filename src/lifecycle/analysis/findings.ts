import { ENGINE_METHODS } from "../engine/methods.ts";
import type { Recording } from "../recording/recording.ts";
import type { Span } from "../recording/spans.ts";
import { formatCount, plural, sum } from "../support/basics.ts";
import { countTokens } from "../support/tokens.ts";
import { compactionsOf } from "./compactions.ts";
import { instructionsOf } from "./instructions.ts";
import { perEndedSpan } from "./memo.ts";
import { pinTrails } from "./pins.ts";
import { turnPartsOf } from "./request.ts";
import { projectionOf } from "./turn.ts";

export interface Finding {
  rule: string;
  severity: "error" | "warning" | "info";
  message: string;
  turn?: number;
  /** Where the window shows it. */
  rootId: number;
  spanId?: number;
}

const placeOf = ({ turn, rootId }: Span): Pick<Finding, "turn" | "rootId"> => ({ turn: turn ?? undefined, rootId });

function failedCalls(recording: Recording): Finding[] {
  const kinds = [...ENGINE_METHODS, "load-plugin", "hook"] as const;
  return recording.spans({ kinds, failed: true }).map((span) => {
    const { message, name, source } = span.error ?? {};
    const where = source ? ` (${source.file}:${source.line})` : "";
    const rule = name === "InvalidResultError" ? "invalid-shape" : "engine-error";
    return {
      rule,
      severity: "error",
      message: `${span.kind} failed: ${message}${where}`,
      ...placeOf(span),
      spanId: span.id,
    };
  });
}

const turnFindings = perEndedSpan((recording, root: Span<"turn">): Finding[] => {
  const findings: Omit<Finding, "rootId">[] = [];
  const loss = projectionOf(recording, root.id)?.loss;
  if (loss) {
    const message = `The projection left out ${plural(loss.dropped.length, "message")} and cut ${loss.truncated.length} short.`;
    findings.push({ rule: "projection-loss", severity: "warning", message });
  }
  for (const { source } of instructionsOf(recording, root.id).filter(({ delivery }) => delivery === "missing")) {
    findings.push({
      rule: "instruction-not-delivered",
      severity: "error",
      message: `The ${source} instructions are not in the request.`,
    });
  }
  const stale = turnPartsOf(recording, root.id)?.filter(({ source }) => source === "stale") ?? [];
  if (stale.length > 0) {
    const tokens = formatCount(sum(stale, ({ text }) => countTokens(text)));
    const message = `Codex's thread still holds ${tokens} tokens of earlier projections. The structured projection avoids this.`;
    findings.push({ rule: "accumulating-context", severity: "warning", message });
  }
  return findings.map((finding) => ({ ...finding, ...placeOf(root) }));
});

function emptyCompactions(recording: Recording): Finding[] {
  return compactionsOf(recording).flatMap(({ compacted, audits, rootId, turn }): Finding[] => {
    const own = audits.find(({ backend }) => backend === "engine");
    if (!compacted || !own || own.tokensAfter < own.tokensBefore) return [];
    const message = `The engine reported a compaction, but its assembly went from ${own.tokensBefore} to ${own.tokensAfter} tokens.`;
    return [{ rule: "empty-compaction", severity: "error", message, rootId, turn }];
  });
}

function lostPins(recording: Recording, pins: string[]): Finding[] {
  return pinTrails(recording, { pins }).flatMap(({ text, turns }): Finding[] => {
    const gone = turns.find(({ state }) => state === "gone");
    const [root] = gone ? recording.spans({ kinds: ["turn"], turn: gone.turn }) : [];
    return root
      ? [
          {
            rule: "pinned-fact-lost",
            severity: "warning",
            message: `"${text}" is gone since ${gone?.goneSince}.`,
            ...placeOf(root),
          },
        ]
      : [];
  });
}

/** What went wrong in a session, in order. */
export function findingsOf(recording: Recording, { pins }: { pins: string[] }): Finding[] {
  const ofTurns = recording.spans({ kinds: ["turn"] }).flatMap((root) => turnFindings(recording, root));
  // Piling up is one condition, not an event per turn: the latest turn speaks for it.
  const piledUp = ofTurns.findLast(({ rule }) => rule === "accumulating-context");
  const findings = [
    ...failedCalls(recording),
    ...ofTurns.filter((finding) => finding.rule !== piledUp?.rule || finding === piledUp),
    ...emptyCompactions(recording),
    ...lostPins(recording, pins),
  ];
  return findings.toSorted((a, b) => a.rootId - b.rootId);
}
