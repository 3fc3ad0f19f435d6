import { kindOfTurn, type TurnKind } from "../../domain/turn/origin.ts";
import { derived } from "../../support/derived.ts";
import type { Turn } from "./conversation.ts";

/** Who or what began a turn. */
export const kindOf = derived(({ root }: Turn): TurnKind => {
  if (root.indexed?.turnKind) return root.indexed.turnKind;
  const { heartbeat, prompt } = root.input;
  return heartbeat ? "heartbeat" : kindOfTurn(prompt);
});
