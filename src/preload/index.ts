import { contextBridge, ipcRenderer, webUtils } from "electron";
import type { ChangeNotice } from "../lifecycle/app/state.ts";
import type { Notice } from "../lifecycle/app/watching.ts";
import { CALL_CHANNEL, CHANGED_CHANNEL, MENU_CHANNEL, NOTICE_CHANNEL, PARSED_CHANNEL, type Bridge } from "./bridge.ts";

const bridge: Bridge = {
  call: (method, request) => ipcRenderer.invoke(CALL_CHANNEL, method, request) as Promise<string>,
  onChanged: (listener) => void ipcRenderer.on(CHANGED_CHANNEL, (_event, notices: ChangeNotice[]) => listener(notices)),
  onMenu: (listener) => void ipcRenderer.on(MENU_CHANNEL, (_event, id: string) => listener(id)),
  onNoticeClicked: (listener) => void ipcRenderer.on(NOTICE_CHANNEL, (_event, notice: Notice) => listener(notice)),
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld("turnscope", bridge);
document.addEventListener("readystatechange", () => ipcRenderer.send(PARSED_CHANNEL), { once: true });
