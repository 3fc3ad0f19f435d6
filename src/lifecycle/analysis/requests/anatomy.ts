import { isEncrypted } from "../../domain/requests/items.ts";
import type { Step } from "../../domain/source.ts";
import { TOKEN_CATEGORIES, type TokenCategory, type TokenGroup } from "../../domain/views/token-groups.ts";
import { sum } from "../../support/basics.ts";
import type { Entry } from "../conversation/conversation.ts";
import { reportedTokens } from "../conversation/steps.ts";
import { labelOf, partsOf } from "./parts.ts";
import { tokensOf } from "./segments.ts";

export interface Anatomy {
  /** `row` is the first of its rows in the request's list. `encrypted`: it has more tokens than can be counted. */
  shares: { label: string; source: TokenGroup; tokens: number; row: number; encrypted: boolean }[];
  /** The sum of the shares. */
  counted: number;
  /** The provider's count, which also has its framing of each item, images and what is encrypted. */
  reported?: number;
}

const ORDER = Object.keys(TOKEN_CATEGORIES) as TokenCategory[];

/** A request's tokens by where they came from. Undefined when it was not captured. */
export function anatomyOf(entry: Entry, request: Step<"request">): Anatomy | undefined {
  const parts = partsOf(entry, request);
  if (!parts) return undefined;
  const ordered = [...parts.entries()].toSorted(([, a], [, b]) => ORDER.indexOf(a.origin) - ORDER.indexOf(b.origin));
  const shares = new Map<string, Anatomy["shares"][number]>();
  for (const [row, part] of ordered) {
    const label = labelOf(part);
    const share = shares.get(label) ?? { label, source: part.source, tokens: 0, row, encrypted: false };
    const encrypted = share.encrypted || (part.item !== undefined && isEncrypted(part.item));
    shares.set(label, { ...share, encrypted, tokens: share.tokens + tokensOf(part) });
  }
  return {
    shares: [...shares.values()],
    counted: sum([...shares.values()], ({ tokens }) => tokens),
    reported: reportedTokens(request),
  };
}
