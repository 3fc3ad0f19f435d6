import type { AssembleResult, Usage } from "../../../domain/engine/contract.ts";
import { textOf, toolCallsOf, type AgentMessage } from "../../../domain/engine/messages.ts";
import { projectAsItems } from "../../../domain/projection/items.ts";
import type { Projection, ProjectionRequest } from "../../../domain/projection/plan.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import type { NativeCompaction, TurnOutcome } from "../../../domain/turn/outcome.ts";
import type { OpenedThread, PreparedTurn } from "../../../domain/turn/prepared.ts";
import type { Recorder } from "../../../recording/recorder.ts";
import type { Completion, CompletionRequest, Harness, TurnIo } from "../../../runtime/harness/harness.ts";
import type { SessionStore } from "../../../runtime/store/store.ts";
import { indexOfName, textsIn } from "../measure/facts.ts";
import type { Judge } from "../measure/judge.ts";
import { Meter, type ModelledRequest } from "../measure/meter.ts";
import type { Part, PartMaker } from "../measure/parts.ts";
import type { PlayedTurn } from "../playbook.ts";
import type { Summarizer } from "../summaries/summarizer.ts";

export interface ModelHost {
  store: SessionStore;
  recorder: Recorder;
  maker: PartMaker;
  judge: Judge;
  summarizer: Summarizer;
}

/** One model call of a turn: what the model wrote, and the tool results and messages that came before the next. */
export interface Exchange {
  answer: Part[];
  sequel: Part[];
}

/** Stands in for a runtime: it works out the requests that the real one would send, and answers from the session. */
export abstract class ModelledHarness implements Harness {
  readonly id: Harness["id"];
  readonly capabilities: string[];
  readonly instructions: string;
  readonly meter = new Meter();
  /** The turn that the next `runTurn` answers with. */
  next?: PlayedTurn;
  assembly?: AssembleResult;
  mode: Projection["mode"] = "none";
  /** How many requests were larger than the model's window. */
  overflows = 0;
  protected readonly host: ModelHost;
  protected readonly live: Harness;
  readonly #assembledTexts = new Map<AgentMessage, string>();
  #lastCallUsage?: Usage;

  constructor(live: Harness, host: ModelHost) {
    ({ id: this.id, capabilities: this.capabilities, instructions: this.instructions } = live);
    this.live = live;
    this.host = host;
  }

  abstract openThread(turn: PreparedTurn): Promise<OpenedThread>;
  abstract compact(): Promise<NativeCompaction>;
  protected abstract plan(request: ProjectionRequest): Projection;
  /** Sends the turn's requests, and returns its messages as the transcript gets them. */
  protected abstract converse(turn: PreparedTurn, io: TurnIo, messages: AgentMessage[]): Promise<AgentMessage[]>;

  project(request: ProjectionRequest): Projection {
    const projection = this.plan(request);
    [this.assembly, this.mode] = [request.assembly, projection.mode];
    this.#assembledTexts.clear();
    return projection;
  }

  async runTurn(turn: PreparedTurn, io: TurnIo): Promise<TurnOutcome> {
    const { status = "interrupted", messages: recorded = [] } = this.next ?? {};
    const messages = await this.converse(turn, io, recorded);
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
    return exchanges;
  }

  protected async send(request: ModelledRequest, { answer, sequel }: Exchange): Promise<void> {
    const { judge } = this.host;
    this.#lastCallUsage = this.meter.bill(request, answer);
    await judge.weigh(request, answer, (fact) => this.mode !== "none" && this.assembles(fact));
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
