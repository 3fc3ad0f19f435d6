import { evidentCommand } from "../../lifecycle/domain/turn/commands.ts";
import { act, paneForTurn, update } from "../store.ts";
/** Turns the inspector to where the outcome of a text will show. */
export function lookAhead(text: string): void {
  const command = evidentCommand(text)?.name;
  const runsTurn = command === undefined || command === "heartbeat";
  update({ selection: {}, tab: runsTurn ? paneForTurn() : command === "compact" ? "compaction" : "step" });
}

export function runCommand(sessionId: string, command: string): void {
  lookAhead(command);
  act("submit", { sessionId, text: command });
}
