import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../support/folders.ts";

export const PROBE = join(import.meta.dirname, "probe");
const RUNTIMES = ["openclaw", "codex"] as const;
type Runtime = (typeof RUNTIMES)[number];
export const CONTEXT_WINDOW = 128_000;

interface Step {
  say: string;
  /** The engine's methods that throw during this step. */
  throws?: string[];
}

interface Conversation {
  engine: "owning" | "delegating" | "unmarked" | "rotating";
  steps: Step[];
  afterRestart?: Step[];
  runtimes?: Runtime[];
}

const say = (...texts: string[]) => texts.map((text) => ({ say: text }));

/**
 * One gateway plays them all, in this order and, after its restart, in reverse. The first and the last leave it in a
 * state that would show in the others.
 */
const CONVERSATIONS: Record<string, Conversation> = {
  "set aside": {
    engine: "owning",
    runtimes: ["codex"],
    steps: [],
    afterRestart: [{ say: "Q1" }, { say: "/compact", throws: ["compact"] }, ...say("Q2", "/compact again")],
  },
  owning: {
    engine: "owning",
    steps: say("Q1", "Q2 with a tool", "/compact", "Q3", "/new", "Q4"),
    afterRestart: say("Q5"),
  },
  delegating: { engine: "delegating", steps: say("Q1", "Q2", "/compact", "Q3") },
  unmarked: { engine: "unmarked", steps: say("Q1", "/compact") },
  rotating: { engine: "rotating", steps: say("Q1", "/compact", "Q2") },
  failing: { engine: "owning", steps: say("Q1", "Q2 fails", "Q3") },
  throwing: {
    engine: "owning",
    steps: [
      { say: "Q1", throws: ["assemble"] },
      { say: "Q2", throws: ["bootstrap", "commitTurn"] },
      { say: "Q3", throws: ["commitTurn"] },
    ],
    afterRestart: [{ say: "Q4", throws: ["maintain"] }],
  },
};

export const PLAYS = Object.entries(CONVERSATIONS).flatMap(([title, conversation]) =>
  (conversation.runtimes ?? RUNTIMES).map((runtime) => ({ ...conversation, name: `${title} on ${runtime}`, runtime })),
);
export type Play = (typeof PLAYS)[number];

export interface Call {
  name: string;
  params: any;
}

/** Gives the probe its orders for one step, has the host play it, and returns the calls that the probe got. */
export async function callsDuring(folder: string, orders: object, play: () => Promise<unknown>): Promise<Call[]> {
  const log = join(folder, "calls.jsonl");
  writeFiles(folder, { "orders.json": orders });
  rmSync(log, { force: true });
  await play();
  const lines = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
  return lines.map((line) => JSON.parse(line));
}
