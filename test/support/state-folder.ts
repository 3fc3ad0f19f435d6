import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { assistant, counted, event, openStore, rollout, said, session, user, write } from "./histories.ts";

// An OpenClaw state folder in small: two agents, a store, an archive, and rollouts.

export const uuid = (number: number) => `00000000-0000-7000-8000-${String(number).padStart(12, "0")}`;

export function put(dir: string, name: string, content: Parameters<typeof write>[2]) {
  mkdirSync(dirname(join(dir, name)), { recursive: true });
  return write(dir, name, content);
}

export const named = (id: string, [header, ...entries]: any[]) => [{ ...header, id }, ...entries];
export const chat = (text: string) => session([user(text), assistant("Noted.")]);

/** By its own figures, its compaction freed nothing, which is an error. */
export const uselessCompaction = (text: string) =>
  session([
    user(text),
    assistant("Noted."),
    { type: "compaction", summary: `Asked: ${text}`, firstKeptEntryId: "e1", tokensBefore: 9000, tokensAfter: 9500 },
    user("And now?"),
    assistant("Nothing."),
  ]);

export const mirrored = (thread: number, turn: string) => [
  user("Go on."),
  assistant("Done.", { idempotencyKey: `codex-app-server:${uuid(thread)}:${turn}:assistant` }),
];
export const codexTurn = (turn: string, tokens: number) => [
  event("task_started", { turn_id: turn }),
  // Not the session's words, so that only the ids can pair the two.
  said("user", "Continue."),
  said("assistant", "Done."),
  counted(tokens),
  event("task_complete"),
];
export const rolloutName = (thread: number) =>
  `agents/main/agent/codex-home/sessions/2026/03/01/rollout-2026-03-01T09-00-00-${uuid(thread)}.jsonl`;

/** The store stays open, as while OpenClaw runs. */
export function stateFolder(dir: string) {
  put(dir, rolloutName(1), rollout(codexTurn("t1", 1000), { id: uuid(1) }));
  put(dir, rolloutName(2), rollout(codexTurn("t2", 2000), { id: uuid(2) }));
  put(dir, rolloutName(3), rollout(codexTurn("t3", 3000), { id: uuid(3) }));
  put(dir, "agents/ops/sessions/old.jsonl.reset.2026-03-01T10-00-00.000Z", named("old", chat("The vault is ops/42.")));
  const store = openStore(join(dir, "agents/main/agent/openclaw-agent.sqlite"));
  store.append("paired", named("paired", session([...mirrored(1, "t1"), ...mirrored(2, "t2")])));
  store.append("broken", named("broken", uselessCompaction("Plan the release.")));
  return store;
}
