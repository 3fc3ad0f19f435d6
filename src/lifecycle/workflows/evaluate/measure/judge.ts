import { NO_TOKENS, totalOf, type Tokens } from "../../../domain/pricing.ts";
import { itemText } from "../../../domain/requests/items.ts";
import { wordsIn } from "../../../domain/turn/origin.ts";
import { parseRecord } from "../../../support/values.ts";
import { SPEAKERS, type EvaluatedTurn, type Loss, type Miss, type Speaker, type Tally } from "../report.ts";
import { factsOfCall, factsOfTexts, indexOfName } from "./facts.ts";
import { sizeOf, type ModelledRequest } from "./meter.ts";
import { factsOf, tokensOf, type Part } from "./parts.ts";

/** A mention is there word for word when this much of its line is, on either side of the fact. */
const SURROUNDING_CHARS = 40;
const STILL_ASSEMBLED = ". The engine's assembly had it, but the projection did not bring it back";

interface Mention {
  turn: number;
  by: Speaker;
  text: string;
  /** Where its message begins, in tokens of the whole history. */
  position: number;
}

/** Something that the user wants known at the session's end. `verify` decides, where a model is there to ask. */
export interface Expectation {
  fact: string;
  kind: "pin" | "question";
  verify?(request: ModelledRequest): Promise<boolean>;
}

const emptyTallies = (): Record<Speaker, Tally> =>
  Object.fromEntries(SPEAKERS.map((by) => [by, { needed: 0, held: 0 }])) as Record<Speaker, Tally>;

function excerptOf(text: string, fact: string): string {
  const at = Math.max(indexOfName(text, fact), text.indexOf(fact));
  const before = text
    .slice(Math.max(0, at - SURROUNDING_CHARS), at)
    .split("\n")
    .at(-1);
  const [after] = text.slice(at + fact.length, at + fact.length + SURROUNDING_CHARS).split("\n");
  return `${before}${fact}${after}`;
}

/** Follows one session: which earlier facts each prompt, reply and tool call took up, and whether the request before it held them. */
export class Judge {
  readonly turns: EvaluatedTurn[] = [];
  readonly misses: Miss[] = [];
  readonly beyondTail: Tally = { needed: 0, held: 0 };
  readonly bySpeaker = emptyTallies();
  /** What it would take to send the whole history every time. */
  readonly whole = { total: NO_TOKENS as Tokens, requestTokens: [] as number[] };
  /** They are judged by the next request. */
  expectations: Expectation[] = [];
  readonly #session: number;
  readonly #mentions = new Map<string, Mention>();
  readonly #losses = new Map<string, Loss>();
  /** The names that the user gave, and the needs of a prompt that no request has followed yet. */
  readonly #given = new Set<string>();
  #takenUp: Pick<Need, "fact" | "kind" | "mention">[] = [];
  #lastRequest?: ModelledRequest;
  #turn: EvaluatedTurn;
  #entry?: number;
  #position = 0;
  /** As `position`, with what the runtime adds to each message. */
  #wholeTokens = 0;
  #wholeCached = 0;

  constructor(session: number) {
    this.#session = session;
    this.#turn = this.#blank(0);
  }

  beginTurn(number: number, entry?: number): void {
    this.#entry = entry;
    this.turns.push((this.#turn = this.#blank(number)));
    this.whole.requestTokens.push(0);
  }

  /** For the pins and questions, of which each counts on its own. */
  beginProbes(number: number): void {
    this.beginTurn(number);
    this.#turn.probes = [];
  }

  /** After a reset, nothing from before is expected to be known. */
  startOver(): void {
    this.#mentions.clear();
    this.#given.clear();
    this.#position = this.#wholeTokens = this.#wholeCached = 0;
  }

  hasHeard(fact: string): boolean {
    return this.#mentions.has(fact);
  }

  /** The names that the user gave, and that the last request no longer held. */
  get forgotten(): string[] {
    return [...this.#given.difference(factsOf(this.#lastRequest?.parts ?? []))];
  }

  /** Whether the last request held a fact that nothing has been seen to take. */
  holds(fact: string): boolean {
    return this.#losses.get(fact)?.turn !== this.#turn.turn && factsOf(this.#lastRequest?.parts ?? []).has(fact);
  }

  /** A prompt needs what it asks for, and what was said before of the names that it takes up again. */
  hearPrompt(prompt: Part, text: string, askedFor: string[] = []): void {
    const named = factsOfTexts([wordsIn(text)]);
    const wanted = new Map([...named, ...askedFor.map((fact) => [fact, "question"] as const)]);
    this.#takenUp = [...wanted].flatMap(([fact, kind]) => {
      const mention = this.#mentions.get(fact);
      return mention && (kind === "question" || mention.by === "user" || mention.by === "assistant")
        ? { fact, kind, mention }
        : [];
    });
    for (const fact of named.keys()) this.#given.add(fact);
    this.hear([prompt]);
  }

  /** Takes in what was said in the session, whatever the set-up makes of it. */
  hear(parts: Part[]): void {
    for (const { role, passages, tokens } of parts) {
      const by = SPEAKERS.find((speaker) => speaker === role) ?? "user";
      for (const { text, facts } of passages)
        for (const fact of facts)
          this.#mentions.set(fact, { turn: this.#turn.turn, by, text, position: this.#position });
      this.#position += tokensOf(passages);
      this.#wholeTokens += tokens;
    }
  }

  /** Judges a request by the answer that the model gave in the session. */
  async weigh(request: ModelledRequest, answer: Part[], isAssembled: (fact: string) => boolean): Promise<void> {
    const position = this.#position;
    const judge = (fact: string, kind: Miss["kind"], verdict?: boolean): void =>
      this.#judge({ fact, kind, mention: this.#mentions.get(fact), verdict, request, position, isAssembled });
    this.#measure(request, answer);
    this.#lastRequest = request;
    for (const need of this.#takenUp.splice(0))
      this.#judge({ ...need, request: withoutPrompt(request), position, isAssembled });
    for (const { fact, kind, verify } of this.expectations.splice(0)) judge(fact, kind, await verify?.(request));
    for (const part of answer) {
      const { item } = part;
      const used =
        item.type === "function_call" ? factsOfCall(parseRecord(item.arguments)) : factsOfTexts([itemText(item)]);
      for (const [fact, kind] of used) {
        const said = this.#mentions.get(fact)?.turn;
        if (said !== undefined && said !== this.#turn.turn) judge(fact, kind);
      }
      this.hear([part]);
    }
  }

  noteColdCache(): void {
    this.#wholeCached = 0;
  }

  noteNewThread(reason: string): void {
    this.#turn.newThread = reason;
  }

  noteCompaction(before: Part[], after: Part[], cause: string): void {
    this.#turn.compactions += 1;
    this.noteLoss(before, after, () => ({ step: "native-compaction", cause }));
  }

  noteLoss(before: Part[], after: Part[], blame: (fact: string) => Omit<Loss, "turn">): void {
    if (before.length === 0) return;
    const staying = new Set(after.map(({ key }) => key));
    const atRisk = factsOf(before.filter(({ key }) => !staying.has(key)));
    for (const fact of atRisk.size > 0 ? atRisk.difference(factsOf(after)) : [])
      this.#losses.set(fact, { ...blame(fact), turn: this.#turn.turn });
  }

  #blank(turn: number): EvaluatedTurn {
    return { session: this.#session, turn, requestTokens: 0, needed: 0, held: 0, inWindow: 0, compactions: 0 };
  }

  #measure(request: ModelledRequest, answer: Part[]): void {
    this.#turn.requestTokens = Math.max(this.#turn.requestTokens, sizeOf(request));
    const [size, cacheRead] = [request.ownTokens + this.#wholeTokens, this.#wholeCached];
    const call = { cacheRead, cacheWrite: size - cacheRead, output: tokensOf(answer) };
    this.whole.total = totalOf([this.whole.total, call]);
    this.whole.requestTokens[this.turns.length - 1] = this.#wholeCached = size;
  }

  #judge(need: Need): void {
    const { fact, kind, mention, request, position } = need;
    if (!mention) return;
    const holders = request.parts.flatMap(({ passages }) => passages.filter(({ facts }) => facts.has(fact)));
    const excerpt = excerptOf(mention.text, fact);
    const isVerbatim = holders.some(({ isRetold, text }) => !isRetold && text.includes(excerpt));
    const isHeld = need.verdict ?? holders.length > 0;

    for (const tally of [this.#turn, this.bySpeaker[mention.by], ...(isVerbatim ? [] : [this.beyondTail])]) {
      tally.needed += 1;
      if (isHeld) tally.held += 1;
    }
    const isInWindow = position - mention.position <= tokensOf(request.parts);
    if (isInWindow) this.#turn.inWindow += 1;
    this.#turn.probes?.push({ held: Number(isHeld), inWindow: Number(isInWindow) });
    if (isHeld) return;
    const { session, turn } = this.#turn;
    const lost = holders.length > 0 ? unanswered(turn) : this.#lossOf(need);
    this.misses.push({
      fact,
      kind,
      session,
      turn,
      entry: this.#entry,
      said: { turn: mention.turn, by: mention.by },
      lost,
    });
  }

  /** A fact with no loss to its name came with an imported history, and never reached a request. */
  #lossOf({ fact, isAssembled }: Need): Loss {
    const turn = this.turns[0]?.turn ?? 0;
    const loss = this.#losses.get(fact) ?? { step: "project", turn, cause: "No request has held it" };
    const isUnprojected = loss.step === "native-compaction" && isAssembled(fact);
    return isUnprojected ? { ...loss, cause: loss.cause + STILL_ASSEMBLED } : loss;
  }
}

interface Need {
  fact: string;
  kind: Miss["kind"];
  /** Its last before the need. */
  mention?: Mention;
  /** In place of looking for the fact. */
  verdict?: boolean;
  request: ModelledRequest;
  /** The size of the whole history when the request was sent. */
  position: number;
  isAssembled(fact: string): boolean;
}

/** A turn's first request ends in its prompt. */
function withoutPrompt({ parts, ...request }: ModelledRequest): ModelledRequest {
  const last = parts.at(-1);
  return { ...request, parts: last ? parts.with(-1, { ...last, passages: last.passages.slice(0, -1) }) : parts };
}

const unanswered = (turn: number): Loss => ({
  step: "model-turn",
  turn,
  cause: "The request held it, but the model's answer did not",
});
