import type { Step } from "../../domain/source.ts";
import { keyOfTopic, TOPIC_KINDS, type Topic, type TopicKind } from "../../domain/topics.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import type { Evidence } from "../../domain/views/pin.ts";
import { sum } from "../../support/basics.ts";
import type { Entry } from "../conversation/conversation.ts";
import { reportedTokens } from "../conversation/steps.ts";
import { contextOfRequest } from "../held/captured.ts";
import { lacksInstructions } from "../held/context.ts";
import { contextOfCall, isRequestOf } from "../held/evidence.ts";
import { piecesOf, reportedPiecesOf, type Piece } from "../held/pieces.ts";
import { callsIn } from "../ledger/ledger.ts";
import { labelOf, partsOf } from "../requests/parts.ts";

export interface Share extends Topic {
  tokens: number;
  /** Of its first part. */
  place?: ViewLink;
  /** It has more tokens than can be counted. */
  encrypted?: boolean;
}

export interface Anatomy {
  evidence: Evidence;
  /** Each kind in the order of a request, with its shares, the largest first. */
  kinds: { kind: TopicKind; tokens: number; shares: Share[] }[];
  /** The sum of them all. */
  counted: number;
  /** The provider's count, which also has its framing of each item, images and what is encrypted. */
  reported?: number;
}

/** What one request's tokens were spent on. */
export function anatomyOf(entry: Entry, request: Step<"request">): Anatomy | undefined {
  const call = callsIn(entry).find((each) => isRequestOf(each, request));
  const context = contextOfRequest(entry, request) ?? (call && contextOfCall(entry, call));
  if (!context) return undefined;
  const shares = new Map<string, Share>();
  function add({ kind, name, tokens }: Piece, place?: ViewLink, encrypted?: boolean): void {
    const key = keyOfTopic({ kind, name });
    const share = shares.get(key) ?? { kind, name, tokens: 0, place };
    shares.set(key, { ...share, tokens: share.tokens + tokens, encrypted: share.encrypted || encrypted });
  }
  if (lacksInstructions(context)) for (const piece of reportedPiecesOf(entry.conversation.source)) add(piece);
  // A captured request also shows which layer put each message there, and which hook each instruction.
  const origins = partsOf(entry, request);
  context.eachPart((part, isInDoubt, row, stretch, index) => {
    const origin = origins?.[row];
    for (const piece of isInDoubt ? [] : piecesOf(part)) {
      const isLayered = origin && ["conversation", "summary", "plugin"].includes(piece.kind);
      add(isLayered ? { ...piece, name: labelOf(origin) } : piece, stretch.placeAt(index), part.encrypted);
    }
  });
  const byKind = Map.groupBy(shares.values(), ({ kind }) => kind);
  const kinds = (Object.keys(TOPIC_KINDS) as TopicKind[]).flatMap((kind) => {
    const own = byKind.get(kind)?.toSorted((a, b) => b.tokens - a.tokens);
    return own ? { kind, tokens: sum(own, ({ tokens }) => tokens), shares: own } : [];
  });
  return {
    evidence: context.evidence,
    kinds,
    counted: sum(kinds, ({ tokens }) => tokens),
    reported: reportedTokens(request),
  };
}
