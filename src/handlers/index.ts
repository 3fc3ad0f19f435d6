import { Page } from "../lifecycle/app/page.ts";
import type { DeviceHandlers, Handlers } from "../preload/contract.ts";
import { analysisHandlers } from "./analysis.ts";
import { conversationHandlers } from "./conversation.ts";
import { evaluationHandlers } from "./evaluation.ts";
import { fileHandlers } from "./files.ts";
import type { FrontEnd } from "./front-end.ts";
import { homeHandlers } from "./home.ts";
import { sessionHandlers } from "./sessions.ts";
import { supervisionHandlers } from "./supervision.ts";
import { workbenchHandlers } from "./workbench.ts";

/** Connects each call of the contract to the library, but for those that are the device's. */
export function createHandlers(page: Page, frontEnd: FrontEnd): Omit<Handlers, keyof DeviceHandlers> {
  return {
    ...sessionHandlers(page, frontEnd),
    ...conversationHandlers(page, frontEnd),
    ...analysisHandlers(page),
    ...evaluationHandlers(page, frontEnd),
    ...fileHandlers(page, frontEnd),
    ...homeHandlers(page.app),
    ...supervisionHandlers(page),
    ...workbenchHandlers(page),
  };
}
