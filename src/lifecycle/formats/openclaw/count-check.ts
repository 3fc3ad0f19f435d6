import type { Doubt } from "../../domain/held.ts";
import { formatCount } from "../../support/basics.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import type { Item, Turn } from "../index/file-index.ts";
import type { Node } from "./nodes.ts";
import type { Reply } from "./replies.ts";

/** Hardly any whole conversation takes fewer tokens than this, with any tokenizer. */
const MOST_BYTES_PER_TOKEN = 6;
/** The instructions differ a little from turn to turn, and a wake's differ more. */
const SLACK = { tokens: 200, share: 0.01, shareInWake: 0.1 };
const RECORDER = "The recorder would show what was kept";

interface Counted {
  tokens: number;
  bytes: number;
  /** The count, less the fewest tokens that the transcript's text can have taken. It grows while nothing is cut. */
  surplus: number;
}

const NOTHING: Counted = { tokens: 0, bytes: 0, surplus: 0 };

/** Holds a transcript's account of the context against the provider's counts, and doubts what they do not bear out. */
export class CountCheck {
  doubt?: Doubt;
  /** The request with the greatest surplus since the context last changed, and the turns that ended since. */
  #peak = NOTHING;
  #since: Turn[] = [];
  /** The model's thinking, which a later request may leave out. */
  #thinking = 0;
  #model?: string;
  #threadId?: string;

  /** After a change that is on record, counts are not comparable with those before. */
  restart(): void {
    [this.#peak, this.#since, this.#thinking] = [NOTHING, [], 0];
  }

  /** A reset leaves nothing in doubt. */
  forget(): void {
    this.doubt = this.#threadId = undefined;
  }

  /** For a change whose outcome is not on record. All that came before `at` may have gone. */
  cut(at: Item, cause: string, { spared, tokens }: { spared?: Item; tokens?: number } = {}): void {
    const covers = (item: Item): boolean => item.start < at.start && item !== spared;
    this.doubt = { cause, tokens, covers, isBlind: this.#threadId !== undefined };
    this.restart();
  }

  /** `bytes` is the size of all that the transcript has before the reply. */
  note(turn: Turn, number: number, node: Node, bytes: number): void {
    const { reply, threadId = this.#threadId } = node;
    if (threadId !== this.#threadId) this.#enter(turn, number, threadId);
    if (reply?.counted) this.#compare(turn, number, node, reply, bytes);
    turn.doubt = this.doubt;
    if (reply?.isCompacted) {
      this.cut(node, `The provider compacted the context in turn ${number}, and what it kept cannot be read`);
      turn.doubt = this.doubt;
    }
  }

  /** A transcript does not say what a thread was given at its start, nor what the thread dropped since. */
  #enter(turn: Turn, number: number, threadId: string | undefined): void {
    this.#threadId = threadId;
    this.cut(turn.opening, `Turn ${number} began a Codex thread, whose rollout would show what it held`);
  }

  #compare(turn: Turn, number: number, node: Node, { counted: tokens = 0, model, usage }: Reply, bytes: number): void {
    if (model !== this.#model) this.restart();
    this.#model = model;
    const isWake = (turn.prompt as Node | undefined)?.wake === "prompt";
    const now = { tokens, bytes, surplus: tokens - bytes / MOST_BYTES_PER_TOKEN };
    const [peak, since] = [this.#peak, this.#since];
    const slack = SLACK.tokens + tokens * (isWake ? SLACK.shareInWake : SLACK.share) + this.#thinking;
    if (now.surplus < peak.surplus - slack) {
      const missing = peak.tokens + estimateTokensIn(bytes - peak.bytes) - tokens;
      const cause = `An unrecorded cut took about ${formatCount(missing)} tokens by turn ${number}. ${RECORDER}`;
      this.cut(node, cause, { spared: turn.prompt, tokens: missing });
      // A slow cut shows only after some turns, which it may already have touched.
      for (const earlier of since) earlier.doubt = this.doubt && sparing(this.doubt, earlier);
      this.#peak = now;
    } else if (isWake) return;
    else if (now.surplus >= peak.surplus) [this.#peak, this.#since] = [now, []];
    else if (now.surplus < peak.surplus - this.#thinking) since.push(turn);
    const thought = Math.max(0, (usage?.output ?? 0) - estimateTokensIn(node.bytes));
    this.#thinking = node.calls || this.#peak !== now || turn.requests.length > 1 ? this.#thinking + thought : thought;
  }
}

/** An earlier turn surely held what it said itself. */
const sparing = (doubt: Doubt, { opening }: Turn): Doubt => ({
  ...doubt,
  covers: (item: Item) => item.start < opening.start,
});
