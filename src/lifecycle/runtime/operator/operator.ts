import type { Setup } from "../../domain/settings/setup.ts";
import {
  DECISIONS,
  type Approval,
  type Decision,
  type PendingRequest,
  type Question,
  type Verdict,
} from "../../domain/turn/approvals.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { TIMED_OUT, whenAborted, within } from "../../support/async.ts";
import { MASK } from "../../support/credentials.ts";
import { InputError } from "../../support/errors.ts";
import { digest } from "../../support/values.ts";

/** Who answers a job's requests. With neither, every one is refused. */
export interface Attendance {
  /** Someone is at the window. */
  attended?: boolean;
  /** A scenario's decisions and answers, in the order in which they will be asked for. */
  answers?: string[];
}

export interface OperatorHost {
  recorder: Recorder;
  setup(): Setup;
  /** The provider and the session. An `allow-always` does not outlive either. */
  scope(): string[];
  addSecret(secret: string): void;
  onChange(): void;
}

/** Puts a session's approvals and questions to the person, or the scenario, that runs it. Silence refuses. */
export class Operator {
  readonly #host: OperatorHost;
  readonly #waiting = new Map<PendingRequest, (answer: string) => void>();
  readonly #allowedUntil = new Map<string, number>();
  #attended = false;
  #scripted: string[] = [];

  constructor(host: OperatorHost) {
    this.#host = host;
  }

  get pending(): PendingRequest[] {
    return [...this.#waiting.keys()];
  }

  attend({ attended = false, answers = [] }: Attendance): void {
    [this.#attended, this.#scripted] = [attended, [...answers]];
  }

  approve(approval: Approval, signal: AbortSignal): Promise<Verdict> {
    const { recorder } = this.#host;
    const { subject, cwd, timeoutMs } = approval;
    const fingerprint = subject && digest([this.#host.scope(), subject, cwd]);

    return recorder.record("approval", approval, async ({ id }): Promise<Verdict> => {
      if (Date.now() < (this.#allowedUntil.get(fingerprint ?? "") ?? 0))
        return { decision: "allow-always", by: "an earlier allow-always" };
      const { answer, by } = await this.#put({ id, approval }, signal, timeoutMs);
      if (by === "nobody") return { decision: signal.aborted ? "cancelled" : "timeout", by };
      const decision = DECISIONS.find((each) => each === answer.trim().toLowerCase()) ?? "deny";
      if (decision === "allow-always" && fingerprint)
        this.#allowedUntil.set(fingerprint, Date.now() + this.#host.setup().allowAlwaysSeconds * 1000);
      return { decision, by };
    });
  }

  /** Resolves with the answers by question id. */
  async ask(questions: Question[], signal: AbortSignal): Promise<Record<string, string>> {
    const span = this.#host.recorder.begin("question", { questions });
    const answered = parseAnswers(questions, (await this.#put({ id: span.id, questions }, signal)).answer);
    for (const [{ isSecret }, answer] of answered) if (isSecret) this.#host.addSecret(answer);
    span.end({
      answers: Object.fromEntries(answered.map(([{ id, isSecret }, answer]) => [id, isSecret ? MASK : answer])),
    });
    return Object.fromEntries(answered.map(([{ id }, answer]) => [id, answer]));
  }

  decide(id: number, decision: Decision): void {
    const request = this.pending.find((each) => each.id === id && "approval" in each);
    if (!request) throw new InputError("That request is no longer waiting for an answer");
    this.#answer(request, decision);
  }

  /** Answers the oldest open question. False when there is none. */
  answer(text: string): boolean {
    const request = this.pending.find((each) => "questions" in each);
    if (request) this.#answer(request, text);
    return request !== undefined;
  }

  #answer(request: PendingRequest, answer: string): void {
    this.#waiting.get(request)?.(answer);
    this.#waiting.delete(request);
  }

  async #put(
    request: PendingRequest,
    signal: AbortSignal,
    timeoutMs = Infinity,
  ): Promise<{ answer: string; by: Verdict["by"] }> {
    const scripted = this.#scripted.shift();
    if (scripted !== undefined) return { answer: scripted, by: "scenario" };
    if (!this.#attended) return { answer: "", by: "nobody" };

    const answered = new Promise<string>((resolve) => this.#waiting.set(request, resolve));
    this.#host.onChange();
    const limit = Math.min(timeoutMs, this.#host.setup().approvalTimeoutSeconds * 1000);
    const answer = await within(limit, Promise.race([answered, whenAborted(signal)]));
    this.#waiting.delete(request);
    this.#host.onChange();
    return answer === TIMED_OUT || answer === undefined ? { answer: "", by: "nobody" } : { answer, by: "operator" };
  }
}

/** Several questions take a line each, and the last takes the rest. A number picks that option. */
function parseAnswers(questions: Question[], text: string): [Question, string][] {
  const lines = text.trim().split(/\r?\n/);
  return questions.flatMap((question, index): [Question, string][] => {
    const typed = (index === questions.length - 1 ? lines.slice(index).join("\n") : lines[index])?.trim();
    const option = /^\d$/.test(typed ?? "") ? question.options[Number(typed) - 1] : undefined;
    return typed ? [[question, option?.label ?? typed]] : [];
  });
}
