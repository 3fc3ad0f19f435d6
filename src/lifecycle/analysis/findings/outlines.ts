import type { Usage } from "../../domain/engine/contract.ts";
import { promptTokens } from "../../domain/engine/runtime-context.ts";
import { sizedOf, type Sized } from "../../domain/sized.ts";
import type { Step } from "../../domain/source.ts";
import { derived } from "../../support/derived.ts";
import type { Turn } from "../conversation/conversation.ts";

// What is known of a turn without reading its messages. The rules look here first, since a file can be gigabytes.

/** One for each of `turn.said`. */
export const outlinesOf = derived(
  (turn: Turn): Sized[] => turn.last("mirror")?.indexed?.outlines ?? turn.said.map(sizedOf),
);

export interface Counted {
  turn: Turn;
  request: Step<"request">;
  usage: Usage;
  /** Its whole input, cached or not. */
  tokens: number;
}

/** The requests that the provider counted. */
export const countedIn = derived((turn: Turn): Counted[] =>
  turn.requests.flatMap((request) => {
    const usage = request.output?.usage;
    return usage && promptTokens(usage) > 0 ? [{ turn, request, usage, tokens: promptTokens(usage) }] : [];
  }),
);
