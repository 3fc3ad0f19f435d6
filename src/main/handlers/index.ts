import type { Handlers } from "../../preload/contract.ts";
import { Comparisons } from "../comparisons.ts";
import type { Desk } from "../desk.ts";
import { analysisHandlers } from "./analysis.ts";
import { conversationHandlers } from "./conversation.ts";
import { fileHandlers } from "./files.ts";
import { sessionHandlers } from "./sessions.ts";
import { supervisionHandlers } from "./supervision.ts";
import { workbenchHandlers } from "./workbench.ts";

/** Connects each call of the contract to the library. */
export function createHandlers(desk: Desk): Handlers {
  const comparisons = new Comparisons(desk);
  return {
    ...sessionHandlers(desk, comparisons),
    ...conversationHandlers(desk),
    ...analysisHandlers(desk),
    ...fileHandlers(desk),
    ...supervisionHandlers(desk),
    ...workbenchHandlers(desk, comparisons),
  };
}
