import type { BrowserWindow } from "electron";
import type { Application } from "../../lifecycle/app/application.ts";
import { MENU_CHANNEL } from "../../preload/bridge.ts";
import type { Handlers } from "../../preload/contract.ts";
import { showMenu } from "../menu.ts";
import { analysisHandlers } from "./analysis.ts";
import { billingHandlers } from "./billing.ts";
import { conversationHandlers } from "./conversation.ts";
import { evaluationHandlers } from "./evaluation.ts";
import { fileHandlers } from "./files.ts";
import { healthHandlers } from "./health.ts";
import { sessionHandlers } from "./sessions.ts";
import { supervisionHandlers } from "./supervision.ts";
import { watchHandlers } from "./watch.ts";
import { workbenchHandlers } from "./workbench.ts";

/** Connects each call of the contract to the library. */
export function createHandlers(application: Application, window: BrowserWindow): Handlers {
  const choose = (id: string): void => window.webContents.send(MENU_CHANNEL, id);
  return {
    ...sessionHandlers(application),
    ...conversationHandlers(application),
    ...analysisHandlers(application),
    ...evaluationHandlers(application),
    ...fileHandlers(application),
    ...healthHandlers(application),
    ...billingHandlers(application),
    ...supervisionHandlers(application),
    ...watchHandlers(application),
    ...workbenchHandlers(application),
    setMenu: (menu) => showMenu({ ...menu, choose }),
  };
}
