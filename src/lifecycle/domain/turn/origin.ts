// Who or what began a turn in a gateway, going by how OpenClaw words its prompt.

/** A `report` is what a sub-agent or another session sent. */
export type TurnKind = "chat" | "heartbeat" | "cron" | "subagent" | "memory-flush" | "event" | "report";

const KINDS: [RegExp, TurnKind][] = [
  [/^\[OpenClaw heartbeat poll\]|^Read HEARTBEAT\.md if it exists/, "heartbeat"],
  [/^\[cron:[\w-]+[ \]]|^\[OpenClaw cron wake\]/, "cron"],
  [/^\[Subagent (?:Context|Task)\]/, "subagent"],
  [/^Pre-compaction memory flush/, "memory-flush"],
  [/^\[OpenClaw (?:session event|exec completion)\]/, "event"],
  [
    /^\[(?:Inter-session message|Internal task completion event)\]|^<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>[^]{0,300}\[Internal task/,
    "report",
  ],
];
/** What OpenClaw puts before a person's words: blocks about the chat and the sender, and the time. It fits undecoded text too. */
const ENVELOPE =
  /^(?:\s*(?:[^\n]{1,120}(?:\(untrusted[^\n)]*\):|openclaw:ctx.{1,3})\n```json\n[^]*?\n```|\[OpenClaw conversation info:[^\n]*\]|\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\]))+/;
const CRON_NAME = /^\[cron:[\w-]+ ([^\]\n]+)\]/;

/** A prompt without its envelope. */
export const wordsIn = (prompt: string): string => prompt.replace(ENVELOPE, "").trim() || prompt.trim();

export function kindOfTurn(prompt: string): TurnKind {
  const words = wordsIn(prompt);
  return KINDS.find(([start]) => start.test(words))?.[1] ?? "chat";
}

/** The first words that a person said, or else the name of the job that began the session. */
export function titleFrom(prompts: Iterable<string>): string {
  let first: string | undefined;
  for (const words of Iterator.from(prompts).map(wordsIn)) {
    if (kindOfTurn(words) === "chat") return words;
    first ??= CRON_NAME.exec(words)?.[1] ?? words;
  }
  return first ?? "";
}
