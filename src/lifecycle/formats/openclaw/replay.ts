import type { CallRecord } from "../../domain/calls.ts";
import { parseCommand } from "../../domain/turn/commands.ts";
import { plural, sum } from "../../support/basics.ts";
import {
  beginTurn,
  countOf,
  historyNow,
  isAnswered,
  opaqueCompaction,
  resume,
  type Change,
  type Compaction,
  type Event,
  type Turn,
} from "../index/file-index.ts";
import { Measuring } from "../index/measuring.ts";
import { textAt } from "../index/reading.ts";
import type { Entry } from "../transcript/entries.ts";
import { keptBy } from "../transcript/tree.ts";
import { CountCheck } from "./count-check.ts";
import { callOf, type Node } from "./nodes.ts";
import { pruned, prunesIn } from "./pruning.ts";
import { isSilent } from "./wakes.ts";

const NOTHING: Node[] = [];

const sentBytesOf = ({ bytes, isExcluded, isAbandoned }: Node): number => (isExcluded || isAbandoned ? 0 : bytes);
const bytesIn = (nodes: Node[]): number => sum(nodes, sentBytesOf);

/** Goes through a session's branch as OpenClaw does to build each history, and notes what happened. */
export class Replay {
  readonly events: Event[] = [];
  /** What the model would get next. */
  context: Node[] = [];
  readonly #branch: Node[];
  readonly #entryAt: (node: Node) => Entry;
  readonly #check = new CountCheck();
  readonly #measuring = new Measuring();
  /** What stands in the context for a node: a pruned copy or, for one that is left out, null. */
  readonly #standIns = new Map<Node, Node | null>();
  /** Of each pruned copy. */
  readonly #originals = new Map<Node, Node>();
  /** Of the context, and of a wake that has yet to show whether it stays. */
  #bytes = 0;
  #wake?: Node[];
  #turn?: Turn;
  #turns = 0;

  constructor(branch: Node[], entryAt: (node: Node) => Entry) {
    this.#branch = branch;
    this.#entryAt = entryAt;
    branch.forEach((node, index) => this.#take(node, index));
    this.#settleWake();
  }

  #take(node: Node, index: number): void {
    const command = this.#commandAt(index);
    if (command) this.#command(node, command);
    else if (node.note === "pruning") this.#prune(node);
    else if (node.note === "delivery") this.#deliver(node);
    else if (node.note === "thread-compacted") this.#compactThread(node);
    // Where no command was given, an answer stands for the model's reply, such as one that was stopped.
    else if (node.note === "answer") void (this.#turn && addToTurn(this.#turn, node));
    else if (node.type === "compaction" || node.type === "reset") this.#startAgain(node, index);
    else if (node.role !== "") return this.#say(node);
    this.#pay(node);
  }

  #pay(node: Node, sent?: CallRecord["sent"]): void {
    const call = callOf(node, this.#turn, sent);
    const event = call && ((sent && this.#turn) ?? this.events.at(-1));
    if (event) (event.calls ??= []).push(call);
  }

  #say(node: Node): void {
    if (!this.#turn || (node.role === "user" && node.kind === "conversation")) {
      this.#settleWake();
      this.events.push((this.#turn = beginTurn(node, historyNow(this.context))));
      this.#turns += 1;
      if (node.wake === "prompt") this.#wake = [];
    }
    const turn = this.#turn;
    const earlier = historyNow(this.context);
    resume(turn, earlier);
    addToTurn(turn, node);
    if (node.reply?.paid) {
      const { usage, model = "" } = node.reply;
      this.#pay(node, { ofThread: false, fixed: NOTHING, earlier, own: this.#wake?.slice() ?? NOTHING });
      if (usage && !this.#wake && !node.threadId) this.#measuring.note(earlier, usage, model);
    }
    this.#check.note(turn, this.#turns, node, this.#bytes);
    (this.#wake ?? this.context).push(node);
    this.#bytes += sentBytesOf(node);
  }

  #settleWake(): void {
    const wake = this.#wake ?? [];
    this.#wake = undefined;
    if (!isSilent(wake)) return void this.context.push(...wake);
    for (const node of wake) this.#standIns.set(node, null);
    this.#bytes -= bytesIn(wake);
  }

  /** A user's message that the gateway answered by itself. */
  #commandAt(index: number): Pick<Change, "title" | "outcome"> | undefined {
    const asked = this.#branch[index];
    const answer = this.#branch[index + 1];
    if (asked?.role !== "user" || answer?.note !== "answer") return undefined;
    const [title = "", outcome = ""] = [asked, answer].map((node) => textAt(node).trim());
    return parseCommand(title) && { title, outcome };
  }

  #command(node: Node, command: Pick<Change, "title" | "outcome">): void {
    this.#settleWake();
    // OpenClaw writes a command down once it has run, so what it did comes just before it.
    const last = this.events.at(-1);
    if (!isEffectOf(command.title, last)) this.#note(node, command);
    else if (last?.kind === "compaction") last.trigger = "manual";
    this.context.push(node);
    this.#turn = undefined;
  }

  /** One that repeats a reply, or what a tool was just asked to send, is no news. */
  #deliver(node: Node): void {
    const turn = this.#turn;
    const isRunning = turn?.status === "completed" && !isAnswered(turn);
    if (!isRunning && turn?.items.at(-1)?.bytes !== node.bytes)
      this.#note(node, { title: "Delivered without the model", outcome: textAt(node) });
  }

  #note(node: Node, said: Pick<Change, "title" | "outcome">): void {
    this.events.push({ kind: "change", ...this.#happening(node), after: [], isCommand: true, ...said });
  }

  #compactThread(node: Node): void {
    const compaction = { ...opaqueCompaction("thread", node, historyNow(this.context)), threadId: node.threadId };
    if (this.#turn && !isAnswered(this.#turn)) this.#turn.compactions.push(compaction);
    else this.events.push(compaction);
    this.#check.cut(node, `Codex compacted its thread by turn ${this.#turns}, and its rollout would show what it kept`);
  }

  #prune(note: Node): void {
    const prunes = prunesIn(this.#entryAt(note).data);
    if (!prunes?.size) return;
    const next = this.context.map((node) => {
      const original = this.#originals.get(node) ?? node;
      const own = original.source === note.source && prunes.get(node.answers ?? "");
      // Each note repeats the earlier ones, and may clear a result that one of those only trimmed.
      const isNews =
        own &&
        (original === node || own.some(({ text }) => text !== undefined && Buffer.byteLength(text) < node.bytes));
      const copy = isNews ? pruned(original, own) : original;
      if (copy === original) return node;
      this.#originals.set(copy, original);
      this.#standIns.set(original, copy);
      return copy;
    });
    if (next.some((node, index) => node !== this.context[index])) this.#replace(next);
  }

  #startAgain(node: Node, index: number): void {
    this.#settleWake();
    const kept = keptBy(this.#branch, index)
      .filter(({ role, note }) => role !== "" && !note)
      .flatMap((each) => (this.#standIns.has(each) ? (this.#standIns.get(each) ?? []) : each));
    const happening = { ...this.#happening(node), doubt: this.#check.doubt };
    const next = node.type === "reset" ? [...kept] : [node, ...kept];
    if (node.type === "reset") {
      const outcome = `The context starts again, with ${plural(kept.length, "message")} kept.`;
      const { reason } = this.#entryAt(node);
      const reset = { reason: typeof reason === "string" ? reason : undefined, kept: kept.length };
      this.events.push({ kind: "change", ...happening, doubt: undefined, after: kept, title: "Reset", outcome, reset });
      this.#check.forget();
      this.#turn = undefined;
    } else {
      const describe = (): ReturnType<Compaction["describe"]> => describeCompaction(this.#entryAt(node));
      this.events.push({
        kind: "compaction",
        ...happening,
        layer: "transcript",
        after: [...next],
        continuedIn: next,
        describe,
      });
    }
    this.#replace(next);
  }

  #replace(context: Node[]): void {
    [this.context, this.#bytes] = [context, bytesIn(context) + bytesIn(this.#wake ?? [])];
    this.#check.restart();
  }

  #happening(opening: Node): Pick<Event, "startedAt" | "endedAt" | "before" | "opening"> {
    return { startedAt: opening.time, endedAt: opening.time, before: historyNow(this.context), opening };
  }
}

function isEffectOf(command: string, event: Event | undefined): boolean {
  const name = parseCommand(command)?.name;
  if (event?.kind === "change") return event.reset !== undefined && (name === "new" || name === "reset");
  return event?.kind === "compaction" && name === "compact";
}

function addToTurn(turn: Turn, node: Node): void {
  const { reply, time } = node;
  if (turn.items.length === 0 && node.role === "user") turn.prompt = node;
  if (reply?.usage ?? reply?.counted)
    turn.requests.push({ startedAt: turn.endedAt, endedAt: time, usage: reply.usage, promptTokens: reply.counted });
  turn.status = reply?.status ?? turn.status;
  turn.provider = reply?.provider ?? turn.provider;
  turn.model = reply?.model ?? turn.model;
  turn.turnId = node.turnId ?? turn.turnId;
  turn.endedAt = Math.max(turn.endedAt, time);
  turn.items.push(node);
}

function describeCompaction({
  summary,
  tokensBefore,
  tokensAfter,
  details,
}: Entry): ReturnType<Compaction["describe"]> {
  const claimed = { tokensBefore: countOf(tokensBefore) || undefined, tokensAfter: countOf(tokensAfter) || undefined };
  return { summary: summary ?? "", ...claimed, details };
}
