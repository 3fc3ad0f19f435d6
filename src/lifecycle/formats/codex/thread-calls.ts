import type { CallRecord } from "../../domain/calls.ts";
import type { Tokens } from "../../domain/pricing.ts";
import { callIdFrom } from "../index/calls.ts";
import type { Item } from "../index/file-index.ts";
import { isByModel, Measuring } from "../index/measuring.ts";

/** What a rollout's header and its rate limits say of all its calls. */
export interface Terms extends Pick<CallRecord, "kind" | "provider" | "isCovered"> {
  /** The thread that it descends from. Its forks count the calls that they share alike. */
  ancestor?: string;
}

/** Makes a record of each count in a rollout, and works out how much of the thread that call was sent. */
export class ThreadCalls {
  readonly terms: Terms = {};
  readonly #measuring = new Measuring();
  #count = 0;
  /** Where in the context the answer begins that has yet to be counted. */
  #answerAt?: number;
  /** Older versions write a count before its answer, which shows at a turn's first. */
  #order?: "count first" | "answer first";
  #last?: { call: CallRecord; isUnanswered: boolean };

  /** Before `item` joins the context, at `place`. */
  noteItem(item: Item, place: number): void {
    if (item.kind === "instructions") return;
    if (item.role === "user") this.#answerAt = this.#order = undefined;
    else if (isByModel(item)) this.#answerAt ??= place;
    if (this.#last) this.#last.isUnanswered = false;
  }

  record(
    at: number,
    usage: Tokens,
    context: Item[],
    settings: { turnId?: string; model?: string; fixed?: Item[] },
  ): CallRecord {
    const { turnId, model = "", fixed = [] } = settings;
    const { ancestor, kind, provider, isCovered } = this.terms;
    this.#order ??= this.#answerAt === undefined ? "count first" : "answer first";
    const answerAt = this.#order === "answer first" ? this.#answerAt : undefined;
    const earlier = { items: context, length: answerAt ?? context.length };
    const id = callIdFrom(`${ancestor} ${turnId}`, (this.#count += 1), usage);
    const sent = { ofThread: true, fixed, earlier, own: [] };
    const call = { id, mayBeCopy: true, at, kind, provider, model, usage, isCovered, sent };
    this.#measuring.note(earlier, usage, model);
    [this.#answerAt, this.#last] = [undefined, { call, isUnanswered: answerAt === undefined }];
    return call;
  }

  /** It shows in the rate limits, which come just after a call's usage. */
  noteSignIn(): void {
    this.terms.isCovered = true;
    if (this.#last) this.#last.call.isCovered = true;
  }

  /** The last call wrote the summary if the rollout says so, or if it left no answer in the thread. */
  noteCompaction(isLastCallsWork: boolean): void {
    if (this.#last && (isLastCallsWork || this.#last.isUnanswered)) this.#last.call.kind = "compaction";
    this.#last = this.#answerAt = undefined;
  }
}
