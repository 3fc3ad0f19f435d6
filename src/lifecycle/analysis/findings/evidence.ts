import type { AssembleResult } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { ConversationSource } from "../../domain/source.ts";
import type { SpanInput } from "../../domain/spans.ts";
import { derived } from "../../support/derived.ts";
import { sharedLength } from "../../support/growing-lists.ts";
import { stableJson } from "../../support/values.ts";
import { compactionsOf, type Compaction } from "../compactions/compactions.ts";
import { compactedUnasked } from "../compactions/layers.ts";
import { MessageIndex } from "../context/message-index.ts";
import type { Conversation, Turn } from "../conversation/conversation.ts";
import { resetsIn } from "../conversation/resets.ts";

/** A conversation's turns are examined in order, and each has nearly the messages of the one before. */
const indexesOf = derived((_source: ConversationSource) => ({
  transcript: new MessageIndex(),
  assembled: new MessageIndex(),
}));

/** What a rule is given of one turn. Each part is read when it is asked for. */
export class TurnEvidence {
  readonly turn: Turn;

  constructor(turn: Turn) {
    this.turn = turn;
  }

  get input(): SpanInput<"turn"> {
    return this.turn.root.input;
  }

  /** The engine's own work: absent when it failed, or when the user edited it. */
  get assembly(): AssembleResult | undefined {
    return this.turn.last("edit") ? undefined : this.turn.last("assemble")?.output;
  }

  /** Of the history. It holds until another turn's is asked for. */
  get transcript(): MessageIndex {
    return this.#advance("transcript", this.turn.history);
  }

  /** Of `assembly`, likewise. */
  get assembled(): MessageIndex {
    const messages = this.assembly?.messages ?? [];
    return messages === this.turn.history ? this.transcript : this.#advance("assembled", messages);
  }

  /** The turn before, if it was assembled with the same settings from the same transcript. */
  get previous(): TurnEvidence | undefined {
    const { turnBefore } = this.turn;
    const isAlike = turnBefore?.last("assemble") && settingsOf(turnBefore) === settingsOf(this.turn);
    if (!turnBefore || !isAlike) return undefined;
    // OpenClaw's reset stays in the same transcript.
    const wasReset = resetsIn(this.turn.conversation).some(({ turn }) => turn === turnBefore.root.turn);
    return wasReset ? undefined : new TurnEvidence(turnBefore);
  }

  /** How many of the assembly's first messages were just so in the turn before, and have been examined. */
  get settled(): number {
    return sharedLength(this.assembly?.messages ?? [], this.previous?.assembly?.messages ?? []);
  }

  /** Those that changed something since the turn before began. */
  get compactions(): Compaction[] {
    const { conversation, turnBefore, id } = this.turn;
    return compactionsOf(conversation).filter(
      ({ rootId, layers }) =>
        rootId >= (turnBefore?.id ?? 0) &&
        rootId <= id &&
        layers.some((layer) => layer.compacted || compactedUnasked(layer)),
    );
  }

  #advance(which: "transcript" | "assembled", messages: AgentMessage[]): MessageIndex {
    const indexes = indexesOf(this.turn.conversation.source);
    return (indexes[which] = indexes[which].advancedTo(messages));
  }
}

/** Codex reports the model's window only with the first reply, which changes the default budget. */
const settingsOf = derived((turn: Turn) =>
  stableJson([{ ...turn.root.input.setup, tokenBudget: 0 }, turn.last("read-mirror")?.input]),
);

export interface SessionEvidence {
  conversation: Conversation;
  pins: string[];
}
