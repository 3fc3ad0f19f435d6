import type { AssembleResult, Usage } from "../../../domain/engine/contract.ts";
import { textOf, toolCallsOf, type AgentMessage } from "../../../domain/engine/messages.ts";
import type { KeptTail } from "../../../domain/pressure.ts";
import { projectAsItems } from "../../../domain/projection/items.ts";
import type { Projection, ProjectionRequest } from "../../../domain/projection/plan.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import type { NativeCompaction, TurnOutcome } from "../../../domain/turn/outcome.ts";
import type { InstructionPart, OpenedThread, PreparedTurn } from "../../../domain/turn/prepared.ts";
import type { Recorder } from "../../../recording/recorder.ts";
import type { Completion, CompletionRequest, Harness, TurnIo } from "../../../runtime/harness/harness.ts";
import type { SessionStore } from "../../../runtime/store/store.ts";
import { sum } from "../../../support/basics.ts";
import { countTokens } from "../../../support/tokens.ts";
import { USUAL_CACHE, type Conditions, type TurnCircumstances } from "../conditions.ts";
import { indexOfName, textsIn } from "../measure/facts.ts";
import type { Judge } from "../measure/judge.ts";
import { Meter, type ModelledRequest } from "../measure/meter.ts";
import { tokensOf, type Part, type PartMaker } from "../measure/parts.ts";
import type { PlayedTurn } from "../playbook.ts";
import type { Summarizer } from "../summaries/summarizer.ts";

export interface ModelHost {
  store: SessionStore;
  recorder: Recorder;
  maker: PartMaker;
  judge: Judge;
  summarizer: Summarizer;
  /** Absent for one of our own sessions. */
  gateway?: ModelledGateway;
}

/** The conditions of a session, as they are on the runtime that is modelled. `fixedTokens` has no engine's instructions. */
export type ModelledGateway = Conditions & { fixedTokens: number; modelWindow?: number };

/** One model call of a turn: what the model wrote, and the tool results and messages that came before the next. */
export interface Exchange {
  answer: Part[];
  sequel: Part[];
}

const isPlugins = ({ source }: InstructionPart): boolean => source === "engine" || source.startsWith("hook");

/** A gateway's instructions and tools are in its fixed part. It lets the model search for a plugin's tools. */
const withoutOurOwn = (turn: PreparedTurn): PreparedTurn => ({
  ...turn,
  instructions: turn.instructions.filter(isPlugins),
  tools: [],
});

/** Stands in for a runtime: it works out the requests that the real one would send, and answers from the session. */
export abstract class ModelledHarness implements Harness {
  readonly id: Harness["id"];
  readonly capabilities: string[];
  readonly instructions: string;
  readonly meter: Meter;
  /** What the engine's own instructions took in the last turn. */
  additionTokens = 0;
  /** The turn that the next `runTurn` answers with. */
  protected next?: PlayedTurn;
  assembly?: AssembleResult;
  mode: Projection["mode"] = "none";
  /** How many requests were larger than the model's window. */
  overflows = 0;
  protected readonly host: ModelHost;
  protected readonly live: Harness;
  readonly #assembledTexts = new Map<AgentMessage, string>();
  #lastCallUsage?: Usage;
  #exchangeCount = 1;

  constructor(live: Harness, host: ModelHost) {
    ({ id: this.id, capabilities: this.capabilities, instructions: this.instructions } = live);
    this.live = live;
    this.host = host;
    this.meter = new Meter(host.gateway?.cache ?? USUAL_CACHE);
  }

  abstract openThread(turn: PreparedTurn): Promise<OpenedThread>;
  abstract compact(options: { tail?: KeptTail }): Promise<NativeCompaction>;
  protected abstract plan(request: ProjectionRequest): Projection;
  /** Sends the turn's requests, and returns its messages as the transcript gets them. */
  protected abstract converse(turn: PreparedTurn, io: TurnIo, messages: AgentMessage[]): Promise<AgentMessage[]>;

  get circumstances(): TurnCircumstances | undefined {
    return this.host.gateway?.turns[this.next?.number ?? 0];
  }

  /** Readies it for a turn of the session. */
  expect(turn: PlayedTurn): void {
    this.next = turn;
    this.meter.now = this.circumstances?.at ?? this.meter.now;
  }

  /** A heartbeat in a session of its own, which no engine of this one sees. */
  beatAlone(): void {
    const ownTokens = (this.host.gateway?.fixedTokens ?? 0) + this.additionTokens;
    this.meter.bill({ ownTokens, parts: [], kind: "heartbeat" }, this.circumstances?.outputTokens ?? 0);
  }

  project(request: ProjectionRequest): Projection {
    const projection = this.plan(request);
    [this.assembly, this.mode] = [request.assembly, projection.mode];
    this.#assembledTexts.clear();
    return projection;
  }

  async runTurn(turn: PreparedTurn, io: TurnIo): Promise<TurnOutcome> {
    const { status = "interrupted", messages: recorded = [] } = this.next ?? {};
    this.additionTokens = sum(turn.instructions.filter(isPlugins), ({ text }) => countTokens(text));
    const messages = await this.converse(this.host.gateway ? withoutOurOwn(turn) : turn, io, recorded);
    this.meter.endTurn();
    return { status, messages, lastCallUsage: this.#lastCallUsage, replayed: true };
  }

  complete(request: CompletionRequest, setup: Setup): Promise<Completion> {
    return this.host.summarizer.forEngine(request, setup, this.live);
  }

  async close(): Promise<void> {}

  /** Whether the engine's last assembly names a fact. */
  assembles(fact: string): boolean {
    const names = (message: AgentMessage): boolean => {
      const text =
        this.#assembledTexts.get(message) ??
        [textOf(message), ...toolCallsOf(message).flatMap((call) => textsIn(call.arguments))].join("\n");
      this.#assembledTexts.set(message, text);
      return indexOfName(text, fact) >= 0;
    };
    return this.assembly?.messages.findLast(names) !== undefined;
  }

  /** A turn that got no answer had one request all the same. */
  protected exchangesOf(messages: AgentMessage[]): Exchange[] {
    let exchange: Exchange = { answer: [], sequel: [] };
    const exchanges = [exchange];
    for (const item of projectAsItems(messages).items) {
      const part = this.host.maker.of(item);
      const isAnswer = part.role === "assistant" || part.role === "toolCall";
      if (isAnswer && exchange.sequel.length > 0) exchanges.push((exchange = { answer: [], sequel: [] }));
      exchange[isAnswer ? "answer" : "sequel"].push(part);
    }
    this.#exchangeCount = exchanges.length;
    return exchanges;
  }

  protected async send(request: ModelledRequest, { answer, sequel }: Exchange): Promise<void> {
    const { judge } = this.host;
    const { isHeartbeat, outputTokens } = this.circumstances ?? {};
    if (!this.meter.isWarm) judge.noteColdCache();
    this.#lastCallUsage = this.meter.bill(
      { ...request, kind: isHeartbeat ? "heartbeat" : undefined },
      Math.round(outputTokens === undefined ? tokensOf(answer) : outputTokens / this.#exchangeCount),
    );
    // Nobody is waiting for what a heartbeat says.
    await judge.weigh(request, isHeartbeat ? [] : answer, (fact) => this.mode !== "none" && this.assembles(fact));
    judge.hear(sequel);
  }

  /** What was in the last request and is not in the next was left out by the engine, or else by the projection. */
  protected noteRebuilt(before: Part[], after: Part[]): void {
    this.host.judge.noteLoss(before, after, (fact) =>
      this.assembles(fact)
        ? { step: "project", cause: "The projection left it out of the assembly" }
        : { step: "assemble", cause: "The engine left it out" },
    );
  }
}
