import { numberOf, type Conversation, type Entry, type Turn } from "../../analysis/conversation/conversation.ts";
import { blocksOf, imagesOf, textBlock, type AgentMessage } from "../../domain/engine/messages.ts";
import { isCommandReply } from "../../domain/turn/command-messages.ts";
import { parseCommand } from "../../domain/turn/commands.ts";
import type { TurnStatus } from "../../domain/turn/outcome.ts";
import { formatCount } from "../../support/basics.ts";
import { formatBytes, MEGABYTE } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";

const MAX_TURNS = 5000;
const MAX_BYTES = 64 * MEGABYTE;
/** The file's own compactions and instructions. Each set-up makes its own. */
const NOT_PLAYED = ["instructions", "compactionSummary"];

export interface PlayedTurn {
  kind: "turn";
  /** As the session numbers it. */
  number: number;
  /** Its id in the session, for a link. */
  entry?: number;
  prompt: string;
  sentAt?: number;
  heartbeat?: boolean;
  status: TurnStatus;
  /** What followed the prompt. */
  messages: AgentMessage[];
}

export type Move = PlayedTurn | { kind: "reset" } | { kind: "compact"; instructions?: string };

/** What happened in a session, without anything that its own engine or runtime decided. */
export interface Playbook {
  /** The history that it was started from. */
  seed: AgentMessage[];
  moves: Move[];
}

export const turnsOf = ({ moves }: Playbook): PlayedTurn[] => moves.filter((move) => move.kind === "turn");

function withoutImages(message: AgentMessage): AgentMessage {
  if (imagesOf(message).length === 0) return message;
  const content = blocksOf(message).map((block) => (block.type === "image" ? textBlock("[image]") : block));
  return { ...message, content };
}

function turnOf(turn: Turn): PlayedTurn | undefined {
  const said = [...turn.said].filter(({ role }) => !NOT_PLAYED.includes(role));
  const at = said.findIndex(({ role }) => role === "user");
  const messages = said.slice(at + 1).map(withoutImages);
  if (at < 0 || messages.some(isCommandReply)) return undefined;
  const { prompt, heartbeat } = turn.root.input;
  const { status = "interrupted" } = turn.root.output ?? {};
  return {
    kind: "turn",
    number: numberOf(turn),
    entry: turn.id,
    prompt,
    sentAt: said[at]?.timestamp,
    heartbeat,
    status,
    messages,
  };
}

function moveOf(entry: Entry): Move | undefined {
  if (entry.is("turn")) return turnOf(entry);
  if (entry.is("compaction")) {
    // Only a recording tells a compaction that the user asked for from one that the budget forced.
    const { setup, delegated, instructions } = entry.root.input;
    const isForced = setup.engine === "" || (entry.root.indexed && entry.root.indexed.trigger !== "manual");
    return isForced || delegated ? undefined : { kind: "compact", instructions };
  }
  if (!entry.is("command") || entry.root.error) return undefined;
  const isReset =
    entry.root.indexed?.reset ?? ["new", "reset"].includes(parseCommand(entry.root.input.text)?.name ?? "");
  return isReset ? { kind: "reset" } : undefined;
}

export function playbookOf(conversation: Conversation): Playbook {
  const { entries, turns } = conversation;
  if (turns.length > MAX_TURNS)
    throw new InputError(`it has ${formatCount(turns.length)} turns, and the limit is ${formatCount(MAX_TURNS)}`);
  let bytes = 0;
  const measured = <T>(value: T): T => {
    bytes += JSON.stringify(value).length;
    if (bytes > MAX_BYTES) throw new InputError(`it has more than the limit of ${formatBytes(MAX_BYTES)} of text`);
    return value;
  };
  const seed = [...(turns[0]?.history ?? [])].filter(({ role }) => role !== "instructions");
  const playbook = {
    seed: measured(seed.map(withoutImages)),
    moves: entries.flatMap((entry) => measured(moveOf(entry) ?? [])),
  };
  if (turnsOf(playbook).length === 0) throw new InputError("it has no turn to play");
  return playbook;
}
