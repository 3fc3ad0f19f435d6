import { randomUUID } from "node:crypto";
import { NO_SESSION, type SpoolRecord } from "../lifecycle/formats/spool/records.ts";
import { toErrorData } from "../lifecycle/support/errors.ts";
import type { SessionName } from "./segment.ts";
import type { Spool, Store } from "./spool.ts";

/** Of a call's parameters, only these are even read: the others can hold the config, with its keys. */
const PARAMETERS = `sessionId sessionKey messages message prompt model tokenBudget currentTokenCount availableTools
  citationsMode prePromptMessageCount autoCompactionSummary isHeartbeat advancementKey admission terminal force
  compactionTarget customInstructions runtimeSettings parentSessionKey childSessionKey contextMode reason`.split(/\s+/);
const CONTEXT = `provider model modelId agentHarnessId modelContextWindow tokenBudget contextTokenBudget
  currentTokenCount promptCache trigger`.split(/\s+/);

type Fields = Record<string, unknown>;
type Draft = (store: Store) => SpoolRecord;

export type Outcome = { output: unknown } | { error: unknown };

export const pick = (value: unknown, names: string[]): Fields =>
  Object.fromEntries(names.map((name) => [name, (Object(value) as Fields)[name]]));

export function inputOf(params: unknown): Fields {
  const { runtimeContext } = Object(params) as Fields;
  return { ...pick(params, PARAMETERS), context: runtimeContext && pick(runtimeContext, CONTEXT) };
}

export function sessionOf(named: unknown): SessionName | undefined {
  const { sessionId, sessionKey } = Object(named) as Fields;
  if (typeof sessionId !== "string" || sessionId === "") return undefined;
  return { sessionId, sessionKey: typeof sessionKey === "string" ? sessionKey : undefined };
}

/** The calls of one turn or compaction. Its factory is not told the session, so records wait for a call that is. */
export class Run {
  readonly #id = randomUUID().slice(-12);
  readonly #spool: Spool;
  readonly #waiting: Draft[] = [];
  #session?: SessionName;
  #count = 0;

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  get hasSession(): boolean {
    return this.#session !== undefined;
  }

  /** Returns what records its end. `named` may say which session it is for. */
  start(kind: string, input: Fields, named?: unknown, at = Date.now()): (outcome: Outcome, at?: number) => void {
    const place = { run: this.#id, call: (this.#count += 1) };
    this.#session ??= sessionOf(named) ?? (kind === "dispose" ? { sessionId: NO_SESSION } : undefined);
    this.#write((store) => ({ type: "start", ...place, kind, at, input: store(input) }));
    return (outcome, endedAt = Date.now()) =>
      this.#write((store) => ({
        type: "end",
        ...place,
        at: endedAt,
        ...("error" in outcome
          ? { error: store(toErrorData(outcome.error)) as never }
          : { output: store(outcome.output) }),
      }));
  }

  #write(draft: Draft): void {
    this.#waiting.push(draft);
    const session = this.#session;
    if (session) for (const each of this.#waiting.splice(0)) this.#spool.write(session, each);
  }
}
