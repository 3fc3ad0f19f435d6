import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import { isEmptyReply, withoutCommands } from "../../domain/turn/command-messages.ts";
import { sharedLength } from "../../support/growing-lists.ts";
import { readVersioned, writeVersioned } from "../../support/json-files.ts";
import { digest } from "../../support/values.ts";
import type { EngineServices } from "./services.ts";

const FORMAT_VERSION = 2;
const storedShape = z.object({ version: z.int(), summary: z.string(), covered: z.int(), digest: z.string() });

/** It stands for the first `covered` messages of the conversation. */
export interface Summary {
  summary: string;
  covered: number;
}

/** Without all that any host leaves out of a history, so that it is the same under each of them. */
export const conversationIn = (messages: AgentMessage[]): AgentMessage[] =>
  withoutCommands(messages).filter((message) => !message.excludeFromContext && !isEmptyReply(message));

/** One session's summary, which holds for as long as the messages that it covers stay as they were. */
export class StoredSummary {
  readonly #services: EngineServices;
  readonly #file: string;

  constructor(services: EngineServices, sessionId: string) {
    this.#services = services;
    this.#file = join(services.stateDir, `${digest(sessionId)}.json`);
  }

  async of(conversation: AgentMessage[]): Promise<Summary | undefined> {
    if (!existsSync(this.#file)) return undefined;
    const stored = readVersioned(this.#file, FORMAT_VERSION, storedShape);
    if (stored.version === 1) return (await this.#upgrade(stored)) ? this.of(conversation) : undefined;
    return stored.digest === digestOf(conversation.slice(0, stored.covered)) ? stored : undefined;
  }

  async keep(summary: string, covered: AgentMessage[]): Promise<Summary> {
    const kept = { summary, covered: covered.length };
    await mkdir(this.#services.stateDir, { recursive: true });
    await writeVersioned(this.#file, FORMAT_VERSION, { ...kept, digest: digestOf(covered) });
    return kept;
  }

  /** Version 1 counted the history as its host had filtered it, and does not say which host that was. */
  async #upgrade(stored: z.infer<typeof storedShape>): Promise<Summary | undefined> {
    const all = withoutCommands(await this.#services.transcript());
    const covered = [all, all.filter(({ excludeFromContext }) => !excludeFromContext), conversationIn(all)]
      .map((history) => history.slice(0, stored.covered))
      .find((messages) => digest(messages) === stored.digest);
    return covered && this.keep(stored.summary, conversationIn(covered));
  }
}

/** Each turn asks again about the same messages, which may be thousands. */
const digests = new WeakMap<AgentMessage, { of: AgentMessage[]; digest: string }>();

function digestOf(messages: AgentMessage[]): string {
  const last = messages.at(-1);
  const known = last && digests.get(last);
  if (known?.of.length === messages.length && sharedLength(messages, known.of) === messages.length) return known.digest;
  const made = { of: messages, digest: digest(messages) };
  if (last) digests.set(last, made);
  return made.digest;
}
