import { promptTokens } from "../../domain/engine/runtime-context.ts";
import { isEncrypted } from "../../domain/requests/items.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import { TOKEN_CATEGORIES, type TokenCategory, type TokenGroup } from "../../domain/views/token-groups.ts";
import { sum } from "../../support/basics.ts";
import { countTokens } from "../../support/tokens.ts";
import { labelOf, partsOf } from "./parts.ts";

export interface Anatomy {
  /** `row` is the first of its rows in the request's list. `encrypted`: it has more tokens than can be counted. */
  shares: { label: string; source: TokenGroup; tokens: number; row: number; encrypted: boolean }[];
  /** The sum of the shares. */
  counted: number;
  /** The provider's count, which also has its framing of each item, images and what is encrypted. */
  reported?: number;
}

const ORDER = Object.keys(TOKEN_CATEGORIES) as TokenCategory[];

export function reportedTokens(recording: Recording, span: Span<"request"> | undefined): number | undefined {
  const usage = recording.output(span)?.usage;
  return usage && promptTokens(usage);
}

/** A request's tokens by where they came from. Undefined when it was not captured. */
export function anatomyOf(recording: Recording, { spanId }: { spanId: number }): Anatomy | undefined {
  const [span] = recording.spans({ id: spanId, kinds: ["request"] });
  const parts = span && partsOf(recording, span);
  if (!parts) return undefined;
  const ordered = [...parts.entries()].toSorted(([, a], [, b]) => ORDER.indexOf(a.origin) - ORDER.indexOf(b.origin));
  const shares = new Map<string, Anatomy["shares"][number]>();
  for (const [row, part] of ordered) {
    const label = labelOf(part);
    const share = shares.get(label) ?? { label, source: part.source, tokens: 0, row, encrypted: false };
    const encrypted = share.encrypted || (part.item !== undefined && isEncrypted(part.item));
    shares.set(label, { ...share, encrypted, tokens: share.tokens + countTokens(part.text) });
  }
  return {
    shares: [...shares.values()],
    counted: sum([...shares.values()], ({ tokens }) => tokens),
    reported: reportedTokens(recording, span),
  };
}
