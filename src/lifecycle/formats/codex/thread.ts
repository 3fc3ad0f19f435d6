import type { CallRecord } from "../../domain/calls.ts";
import type { Usage } from "../../domain/engine/contract.ts";
import { plural } from "../../support/basics.ts";
import {
  beginTurn,
  historyNow,
  resume,
  type Compaction,
  type Event,
  type Item,
  type Turn,
} from "../index/file-index.ts";
import { ThreadCalls } from "./thread-calls.ts";

/** A Codex thread, rebuilt from what its rollout says happened to it. */
export class Thread {
  readonly events: Event[] = [];
  /** What the model would get next. */
  context: Item[] = [];
  /** What the next turn runs with. */
  settings: Pick<Turn, "threadId" | "turnId" | "provider" | "model" | "contextWindow" | "fixed"> = {};
  readonly calls = new ThreadCalls();
  /** Those of a task without a prompt, which wait for the compaction that it makes. */
  #unplaced: CallRecord[] = [];
  #turn?: Turn;
  #isOver = false;
  /** Codex writes its instructions ahead of the prompt that they come with. */
  #waiting: Item[] = [];
  /** Turns and manual compactions each run as a task. The oldest rollouts do not mark them. */
  #task: "unmarked" | "without-prompt" | "with-prompt" | "ended" = "unmarked";
  #earlyCompaction?: Compaction;

  startTask(): void {
    // Some versions write the prompt first.
    const awaitsReply =
      this.#task !== "with-prompt" && this.#turn?.items.at(-1) === this.#turn?.prompt && !this.#isOver;
    this.#task = this.#turn && awaitsReply ? "with-prompt" : "without-prompt";
    this.#earlyCompaction = undefined;
  }

  endTask(time: number, outcome: Pick<Turn, "status" | "error">): void {
    const turn = this.#running;
    if (turn) Object.assign(turn, outcome, { endedAt: Math.max(turn.endedAt, time) });
    this.#place(this.events.at(-1));
    [this.#task, this.#earlyCompaction, this.#isOver] = ["ended", undefined, true];
  }

  add(item: Item): void {
    this.calls.noteItem(item, this.context.length);
    this.context.push(item);
    this.#waiting.push(item);
    if (item.kind === "instructions") return;
    // Another agent's message is what begins a sub-agent's turn.
    const isPrompt =
      (item.role === "user" && item.kind === "conversation") ||
      (item.role === "agent_message" && (this.#task === "without-prompt" || !this.#turn));
    const turn = isPrompt || !this.#turn ? this.#beginTurn(item, isPrompt) : this.#turn;
    if (this.#running) resume(turn, { items: this.context, length: this.context.length - this.#waiting.length });
    for (const waiting of this.#waiting.splice(0)) turn.items.push(waiting);
    if (this.#running) Object.assign(turn, this.settings, { endedAt: Math.max(turn.endedAt, item.time) });
  }

  noteCall(time: number, usage: Usage): void {
    this.#unplaced.push(this.calls.record(time, usage, this.context, this.settings));
    if (this.#task !== "without-prompt") this.#place(this.#running ?? this.events.at(-1));
  }

  noteUsage(time: number, usage: Usage): void {
    const turn = this.#running;
    if (!turn) return;
    turn.requests.push({ startedAt: turn.requests.at(-1)?.endedAt ?? turn.startedAt, endedAt: time, usage });
    Object.assign(turn, this.settings);
  }

  /** The model's answer to the compaction prompt is logged as an item, but it never was part of the history. */
  forgetLastReply(): void {
    const { context } = this;
    const reply = context.splice(
      context.findLastIndex((item, at) => at < context.length - 1 && item.role !== "reasoning") + 1,
    );
    const turn = this.#turn;
    if (turn) turn.items = turn.items.filter((item) => !reply.includes(item));
    const since = reply[0]?.time ?? Infinity;
    if (turn && this.#running) turn.requests = turn.requests.filter(({ endedAt }) => endedAt < since);
  }

  compact(opening: Item, outcome: Pick<Compaction, "after" | "describe" | "usage">): void {
    const timing = { startedAt: opening.time, endedAt: opening.time };
    const compaction: Compaction = {
      kind: "compaction",
      layer: "thread",
      trigger: this.#task === "without-prompt" ? "manual" : undefined,
      ...timing,
      before: historyNow(this.context),
      opening,
      ...outcome,
      threadId: this.settings.threadId,
    };
    if (this.#task === "with-prompt") this.#turn?.compactions.push(compaction);
    else this.events.push(compaction);
    this.#place(compaction);
    if (this.#task === "without-prompt") this.#earlyCompaction = compaction;
    [this.context, this.#waiting] = [(compaction.continuedIn = [...outcome.after]), []];
  }

  rollBack(opening: Item, turns: number): void {
    const { context } = this;
    const prompts = context.flatMap(({ role, kind }, at) => (role === "user" && kind === "conversation" ? [at] : []));
    const dropped = Math.min(turns, prompts.length);
    if (dropped === 0) return;
    const happening = { startedAt: opening.time, endedAt: opening.time, before: historyNow(context), opening };
    const outcome = `${plural(dropped, "turn")} left the context.`;
    const after = context.slice(0, prompts.at(-dropped));
    this.events.push({ kind: "change", ...happening, after, title: "Rollback", outcome });
    [this.context, this.#waiting, this.#turn] = [[...after], [], undefined];
  }

  /** The turn that what is read now belongs to. */
  get #running(): Turn | undefined {
    return this.#isOver || this.#task === "without-prompt" ? undefined : this.#turn;
  }

  #place(event: Event | undefined): void {
    if (event && this.#unplaced.length > 0) (event.calls ??= []).push(...this.#unplaced.splice(0));
  }

  #beginTurn(item: Item, isPrompt: boolean): Turn {
    const turn = beginTurn(item, { items: this.context, length: this.context.length - this.#waiting.length });
    if (isPrompt) turn.prompt = item;
    // A compaction that a prompt follows within one task is Codex making room for it.
    if (isPrompt && this.#earlyCompaction && this.events.at(-1) === this.#earlyCompaction) {
      turn.compactions.push(this.#earlyCompaction);
      turn.calls = this.#earlyCompaction.calls;
      this.events.pop();
    }
    if (isPrompt && this.#task === "without-prompt") this.#task = "with-prompt";
    [this.#turn, this.#isOver] = [turn, false];
    this.events.push(turn);
    return turn;
  }
}
