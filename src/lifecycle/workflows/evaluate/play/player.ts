import { commitsTurns } from "../../../domain/engine/capabilities.ts";
import { estimateTokens } from "../../../domain/engine/estimate.ts";
import { textBlock, textOf, toolCallsOf } from "../../../domain/engine/messages.ts";
import type { Pricing, Tokens } from "../../../domain/pricing.ts";
import { projectAsItems } from "../../../domain/projection/items.ts";
import { entryOfMessage } from "../../../formats/transcript/entries.ts";
import type { Harness } from "../../../runtime/harness/harness.ts";
import { resetSession } from "../../../runtime/session/commands.ts";
import { Runner } from "../../../runtime/session/runner.ts";
import type { RunnerServices } from "../../../runtime/session/services.ts";
import type { SessionStore } from "../../../runtime/store/store.ts";
import { compactForOverflow } from "../../../runtime/turn/compact.ts";
import { windowUnderPressure } from "../../../runtime/turn/pressure.ts";
import { plural } from "../../../support/basics.ts";
import { messageOf } from "../../../support/errors.ts";
import { answersAskedIn, FactFinder, factsOfCall, factsOfTexts } from "../measure/facts.ts";
import { Judge, type Expectation } from "../measure/judge.ts";
import type { ModelledRequest } from "../measure/meter.ts";
import { PartMaker } from "../measure/parts.ts";
import { BuiltinModel } from "../model/builtin-model.ts";
import { CodexModel } from "../model/codex-model.ts";
import type { ModelledGateway, ModelledHarness } from "../model/modelled-harness.ts";
import { turnsOf, type Move, type Playbook, type PlayedTurn } from "../playbook.ts";
import type { Question } from "../questions.ts";
import type { Scores } from "../report.ts";
import type { Summarizer } from "../summaries/summarizer.ts";
import type { WatchingRecorder } from "./watching-recorder.ts";

/** Between two looks at whether a plugin is busy. At the usual pace, waiting would take most of the time. */
const BUSY_POLL_MS = 1;
const PIN_PROMPT = "Go on.";

export interface Stage {
  /** Its place among the sessions. */
  session: number;
  playbook: Playbook;
  gateway?: ModelledGateway;
  pricing: Pricing;
  pins: string[];
  questions: Question[];
  store: SessionStore;
  recorder: WatchingRecorder;
  summarizer: Summarizer;
  services: RunnerServices;
  signal: AbortSignal;
}

/** One session under one set-up. */
export interface PlayedSession
  extends
    Pick<Scores, "host" | "projection" | "turns" | "misses" | "bySpeaker" | "answers" | "warnings">,
    Pick<Judge, "beyondTail" | "whole" | "forgotten">,
    Pick<Summarizer, "ofThreads" | "flushes"> {
  pricing: Pricing;
  conversation: Tokens;
  /** Of the engine's own instructions. */
  additionTokens: number;
  summaries: Summarizer["bill"];
  /** The pins and expected answers that the session holds. */
  found: string[];
}

/** Drives the real turn, with the real engine, through a session that has already happened. */
export class Player implements AsyncDisposable {
  readonly #stage: Stage;
  readonly #runner: Runner;
  readonly #maker: PartMaker;
  readonly #judge: Judge;
  readonly #model: ModelledHarness;
  readonly #live: Harness;
  readonly #answers: Scores["answers"] = [];
  readonly #asked: Map<number, string[]>;

  constructor(stage: Stage) {
    const { store, recorder, services, playbook, gateway, summarizer, pins, questions, signal } = stage;
    const turns = turnsOf(playbook);
    const said = turns.flatMap(({ messages }) => messages.filter(({ role }) => role === "assistant"));
    const facts = [
      ...said.flatMap(toolCallsOf).flatMap((call) => [...factsOfCall(call.arguments).keys()]),
      ...factsOfTexts([...turns.map(({ prompt }) => prompt), ...said.map((message) => textOf(message))]).keys(),
    ];
    this.#stage = stage;
    this.#asked = answersAskedIn(turns);
    const literals = [...pins, ...questions.map(({ expect }) => expect), ...[...this.#asked.values()].flat()];
    this.#maker = new PartMaker(new FactFinder(facts, [...new Set(literals)]), gateway);
    if (gateway)
      store.measured = { instructionTokens: gateway.instructionTokens ?? gateway.fixedTokens, extraRequestTokens: 0 };
    this.#judge = new Judge(stage.session);
    this.#runner = new Runner(store, recorder, services, { onChange() {}, onSourceSaved() {} });
    this.#live = this.#runner.liveHarness;
    const host = { store, recorder, summarizer, gateway, maker: this.#maker, judge: this.#judge };
    this.#model = new (this.#live.id === "codex" ? CodexModel : BuiltinModel)(this.#live, host);
    this.#runner.harnessOverride = this.#model;
    signal.addEventListener("abort", () => this.#runner.engineHost.cancel());
  }

  /** Plays the session, up to and with `lastTurn` if that is given. */
  async play(onTurn: () => void, lastTurn = Infinity): Promise<PlayedSession> {
    const { playbook, store, summarizer, pricing, signal } = this.#stage;
    await this.#runner.load(signal);
    this.#runner.plugins.require(() => true);
    await store.mirror.append(playbook.seed.map(entryOfMessage));
    this.#judge.hear(projectAsItems(playbook.seed).items.map((item) => this.#maker.of(item)));
    for (const move of playbook.moves) {
      if (move.kind === "turn" && move.number > lastTurn) break;
      if (move.kind === "turn") this.#judge.beginTurn(move.number, move.entry);
      await this.#make(move);
      if (move.kind === "turn") onTurn();
    }

    // What the questions cost is not the set-up's.
    const { turns, misses, beyondTail, bySpeaker, whole, forgotten } = this.#judge;
    const [{ meter, additionTokens }, { bill: summaries, ofThreads, flushes }] = [this.#model, summarizer];
    const costs = {
      pricing,
      conversation: meter.total,
      summaries,
      ofThreads,
      flushes,
      additionTokens,
      whole: structuredClone(whole),
    };
    const closingTurn = (turnsOf(playbook).at(-1)?.number ?? 0) + 1;
    const found = closingTurn <= lastTurn ? await this.#close(closingTurn) : [];
    const outcome = { host: store.host, projection: this.#model.mode, warnings: this.#warnings() };
    return { ...outcome, ...costs, turns, misses, beyondTail, bySpeaker, forgotten, answers: this.#answers, found };
  }

  /** As far as the session has been played. */
  holds(fact: string): boolean {
    return this.#judge.holds(fact);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#runner.close();
  }

  async #make(move: Move): Promise<void> {
    const { store, signal } = this.#stage;
    const runner = this.#runner;
    if (move.kind === "turn") {
      await this.#turn(move);
      if (this.#isOverBudget) {
        const compact = (): ReturnType<typeof compactForOverflow> => runner.withEngine(signal, {}, compactForOverflow);
        await runner.root("compaction", { setup: runner.turnSetup }, compact);
      }
    } else if (move.kind === "compact") {
      await runner.compact(move.instructions, signal, {});
    } else {
      await runner.root("command", { text: "/new" }, () => resetSession({ store, runner }, "new", signal));
      this.#judge.startOver();
    }
    await this.#awaitQuiet();
  }

  async #turn(turn: PlayedTurn): Promise<void> {
    const { number, prompt, sentAt, heartbeat } = turn;
    this.#model.expect(turn);
    const { isHeartbeat } = this.#model.circumstances ?? {};
    if (isHeartbeat && this.#stage.store.setup.upkeep?.isolatesHeartbeats) return this.#model.beatAlone();
    const part = this.#maker.ofText("user", prompt);
    if (isHeartbeat || this.#judge.expectations.length > 0) this.#judge.hear([part]);
    else this.#judge.hearPrompt(part, prompt, this.#asked.get(number));
    const { error } = await this.#runner.turn(prompt, this.#stage.signal, { sentAt, heartbeat });
    await this.#awaitQuiet(error);
  }

  /** Without OpenClaw's new threads, nothing else would tell an engine that waits to be asked. */
  get #isOverBudget(): boolean {
    const { plugins, engineHost } = this.#runner;
    const { store } = this.#stage;
    const isPressed = windowUnderPressure({ store, engineHost, harness: this.#live }, "codex") !== undefined;
    const isAsked = this.#live.id === "codex" && store.setup.compaction === "engine-first" && !isPressed;
    if (!isAsked || !plugins.engine.info.ownsCompaction || this.#model.mode === "none") return false;
    return estimateTokens(this.#model.assembly?.messages ?? []) > engineHost.tokenBudget;
  }

  /** Waits for background work, so that a result does not depend on timing, and throws what has gone wrong. */
  async #awaitQuiet(error?: string): Promise<void> {
    const { recorder, summarizer, signal } = this.#stage;
    const isQuiet = await this.#runner.quiet(signal, BUSY_POLL_MS);
    signal.throwIfAborted();
    const cause =
      (summarizer.failure === undefined ? undefined : messageOf(summarizer.failure)) ??
      recorder.fatal ??
      error ??
      (isQuiet ? undefined : "the plugin was still busy at the time limit");
    if (cause !== undefined) throw new Error(`Turn ${this.#judge.turns.at(-1)?.turn ?? 1}: ${cause}`);
  }

  /** Pins and questions count as one more turn. Each is put to the engine as a prompt, since some choose by that. */
  async #close(number: number): Promise<string[]> {
    const judge = this.#judge;
    const pins = this.#stage.pins.filter((pin) => judge.hasHeard(pin));
    const questions = this.#stage.questions.filter(({ expect }) => judge.hasHeard(expect));
    const probes: [prompt: string, Expectation[]][] = questions.map((each) => [each.ask, [this.#expectationOf(each)]]);
    if (pins.length > 0) probes.unshift([PIN_PROMPT, pins.map((fact) => ({ fact, kind: "pin" }))]);
    if (probes.length > 0) judge.beginProbes(number);
    for (const [prompt, expectations] of probes) {
      judge.expectations = expectations;
      const messages = [{ role: "assistant", content: [textBlock("Noted.")], stopReason: "stop" }];
      await this.#turn({ kind: "turn", number, prompt, status: "completed", messages });
    }
    return [...pins, ...questions.map(({ expect }) => expect)];
  }

  #expectationOf({ ask, expect }: Question): Expectation {
    const { summarizer, session } = this.#stage;
    const verify = async ({ parts }: ModelledRequest): Promise<boolean> => {
      const items = parts.map(({ item }) => item);
      const answer = await summarizer.forQuestion(items, this.#live);
      const correct = answer.toLowerCase().includes(expect.toLowerCase());
      this.#answers.push({ session, ask, answer, correct });
      return correct;
    };
    return { fact: expect, kind: "question", verify: summarizer.isReal ? verify : undefined };
  }

  #warnings(): string[] {
    const { recorder, store } = this.#stage;
    const { engine, engineOwner } = this.#runner.plugins;
    const { overflows } = this.#model;
    const outcome = store.host === "openclaw" ? "legacy ran its turns" : "it ran as under an older one";
    return [
      ...[...recorder.failures].map(([kind, { count, cause }]) => `${kind} failed ${plural(count, "time")}: ${cause}`),
      engineOwner && !commitsTurns(engine) && `It lacks the markers that today's OpenClaw asks for, so ${outcome}.`,
      overflows > 0 && `${plural(overflows, "request")} passed the window, which a provider would refuse.`,
    ].filter((warning) => typeof warning === "string");
  }
}
