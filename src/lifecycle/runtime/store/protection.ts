import { isDeepStrictEqual } from "node:util";
import { DEFAULT_SETUP, type Setup } from "../../domain/settings/setup.ts";
import { InputError } from "../../support/errors.ts";
import type { SessionState } from "./store.ts";
import type { Supervised } from "./supervised.ts";

/** Any of these would choose a model, or take the chat off its one thread. */
const LOCKED = ["modelSource", "provider", "model", "runtime", "projection", "codexUrl", "codexConfig"] as const;

/** `per-turn` is the one projection that never asks for a new thread. */
export function lockedSetup(setup: Setup, chosen: Pick<Setup, "provider" | "model" | "codexUrl">): Setup {
  return { ...setup, ...chosen, modelSource: "sign-in", runtime: "codex", projection: "per-turn", codexConfig: {} };
}

/** The set-up for a replay or a comparison. These are ordinary sessions, which cannot reach a supervised chat's model. */
export function setupToRepeat({ setup, supervised }: Pick<SessionState, "setup" | "supervised">): Setup {
  if (!supervised) return setup;
  return { ...setup, modelSource: "offline", provider: undefined, model: DEFAULT_SETUP.model, codexUrl: undefined };
}

export function requireUnlocked({ setup, supervised }: SessionState, change: Partial<Setup>): void {
  const locked = LOCKED.find((key) => key in change && !isDeepStrictEqual(change[key], setup[key]));
  if (supervised && locked) throw new InputError(`The setting ${locked} is locked in a supervised chat`);
}

export function protectsBinding(state: { supervised?: Supervised; disposable?: boolean }): boolean {
  return state.supervised !== undefined && !state.supervised.released && !state.disposable;
}

/** `loss` completes "It cannot …". */
export function requireUnprotected(state: SessionState, loss: string): void {
  if (protectsBinding(state)) {
    throw new InputError(`This chat protects its binding to a Codex thread. It cannot ${loss} until you release it.`);
  }
}
